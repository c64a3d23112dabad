# MicroShift minor releases, oldest first.
#
# rhel:        the RHEL minors Red Hat pairs it with; the first is the one installed.
# healthcheck: greenboot (the required.d script) or builtin (`microshift healthcheck`).
# supportEnds: OpenShift's end of maintenance, or of the first EUS term where that date is known.
- {minor: "4.14", rhel: ["9.2", "9.3"], kubernetes: "1.27", healthcheck: greenboot, supportEnds: 2025-10-31}
- {minor: "4.15", rhel: ["9.2", "9.3"], kubernetes: "1.28", healthcheck: greenboot, supportEnds: 2025-08-27}
- {minor: "4.16", rhel: ["9.4"], kubernetes: "1.29", healthcheck: greenboot, supportEnds: 2026-06-27}
- {minor: "4.17", rhel: ["9.4"], kubernetes: "1.30", healthcheck: greenboot, supportEnds: 2026-04-01}
- {minor: "4.18", rhel: ["9.4"], kubernetes: "1.31", healthcheck: greenboot, supportEnds: 2027-02-25}
- {minor: "4.19", rhel: ["9.6"], kubernetes: "1.32", healthcheck: builtin, supportEnds: 2026-12-17}
- {minor: "4.20", rhel: ["9.6"], kubernetes: "1.33", healthcheck: builtin, supportEnds: 2027-04-21}
- {minor: "4.21", rhel: ["9.6"], kubernetes: "1.34", healthcheck: builtin, supportEnds: 2027-08-03}
- {minor: "4.22", rhel: ["9.8"], kubernetes: "1.35", healthcheck: builtin, supportEnds: 2027-12-31}

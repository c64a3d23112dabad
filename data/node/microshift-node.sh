#!/bin/bash
# Installs MicroShift in stages that are each safe to repeat. docs/node.md describes them.
#
# Comment lines, blank lines and indentation are dropped on the way into the userdata,
# so this file has no here-documents, no strings that span lines and no trailing comments.
#
# shellcheck disable=SC2317,SC2329 # Stages are called by name.
set -uo pipefail
# Messages are matched below and by the installer, so they must be in English.
export LC_ALL=C.UTF-8

# Empty on a node. Tests point it at a scratch directory.
root=${MICROSHIFT_NODE_ROOT-}
etc=$root/etc/microshift-installer
state=$root/var/lib/microshift-installer
run=$root/run/microshift-installer
declare -A setting secret

die() {
	echo "$*"
	exit 1
}

# put MODE FILE CONTENT replaces a file atomically, and leaves alone one that is already right.
put() {
	[[ -f $2 && $(cat "$2" && echo .) == "$3." ]] && return
	printf %s "$3" | install -Dm "$1" /dev/stdin "$2.new" && mv "$2.new" "$2"
}

# changed NAME INPUT... is true unless NAME was last finished with these inputs. It withdraws
# the old record, so that work cut short is redone even if the inputs change back.
changed() {
	record=$state/$1.done
	digest=$(printf '%s\0' "$@" | sha256sum)
	[[ -f $record && $(<"$record") == "$digest" ]] && return 1
	rm -f "$record"
}

# Records the work begun by the last `changed`, once that work is on disk.
finished() {
	sync
	put 600 "$record" "$digest"
}

# Runs a command, again only while it fails on the network or on rpm's lock. The public address is
# swapped during the first boot, which cuts connections. Credentials are blanked in what it prints.
retry() {
	local try status out value
	for try in {1..10}; do
		status=0
		out=$("$@" 2>&1) || status=$?
		((status && try < 10)) || break
		grep -qiE 'network (error|is unreach)|unable to reach|remote server error|curl error \((6|7|18|28|35|5[256])\)|(code|status):? (429|50.)|timed out|(i/o|handshake) timeout|no such host|not known|temporar|connection re|unexpected EOF|transaction lock' <<<"$out" || break
		echo "$1 failed; trying again"
		sleep $((try * 2))
	done
	for value in "${secret[@]}"; do
		# Whole words only: a user called "user" must not garble "Invalid username".
		[[ $value && " $out " == *[^[:alnum:]]"$value"[^[:alnum:]]* ]] && out=${out//"$value"/[redacted]}
	done
	echo "$out"
	return "$status"
}

# Sets os, and the release to lock it to, which is none for a newer minor. The lock cannot
# downgrade, and an older system lacks what the packages need.
check_rhel() {
	local want=${setting[rhel]}
	os=$(sed -n 's/^VERSION_ID=//p' "$root/etc/os-release" | tr -d '"')
	lock=$os
	[[ " $want ${setting[rhel-also]} " == *" $os "* ]] && return
	lock=
	[[ ${setting[rhel-newer]-} == yes && $os == "${want%.*}".* && ${os#*.} -gt ${want#*.} ]] ||
		die "unsupported RHEL release $os: MicroShift ${setting[version]} needs $want"
}

stage_system() {
	local try=0
	check_rhel
	changed system || return 0
	# It would change the release before that is locked, and later MicroShift under its workloads.
	systemctl disable --now dnf-automatic.timer || true
	# A run that has begun must not be stopped inside rpm.
	while [[ $(systemctl is-active dnf-automatic) == activating ]]; do
		((try++ < 90)) || die "dnf-automatic is still running"
		sleep 10
	done
	# greenboot reboots a host whose check fails at boot, which only helps where ostree can roll
	# back. A mask would break the `systemctl enable` in the RPM's scriptlet.
	put 644 "$root/etc/systemd/system/greenboot-healthcheck.service.d/ostree-only.conf" $'[Unit]\nConditionPathExists=/run/ostree-booted\n'
	# Following pod logs runs out of watches at the defaults. Pods need forwarding, which some
	# images turn off in an earlier file. Strict rp_filter can stay: OVN loosens it on its own port.
	put 644 "$root/etc/sysctl.d/90-microshift.conf" $'fs.inotify.max_user_watches=65536\nfs.inotify.max_user_instances=8192\nnet.ipv4.ip_forward=1\n'
	sysctl -p "$root/etc/sysctl.d/90-microshift.conf"
	# Its routing rules have cut pods off from services on EC2. Other images do not have it.
	systemctl disable --now nm-cloud-setup.{service,timer} || true
	# This needs the cloud's own repositories, which are turned off later.
	command -v subscription-manager || retry dnf install -y subscription-manager
	finished
}

stage_register() {
	local name args=() identity=$root/etc/pki/consumer/cert.pem
	[[ -f $identity ]] || rm -f "$state/register.done"
	# The = form keeps a leading dash from being read as an option.
	for name in "${!secret[@]}"; do
		[[ ${secret[$name]} ]] && args+=("--${name/-/}=${secret[$name]}")
	done
	if ((${#args[@]} == 0)); then
		# Resumed after the credentials were used and removed.
		[[ -f $state/register.done ]] || die "no RHSM credentials on the node"
		return
	fi
	# A new password is no reason to register again, and its hash is not for keeping.
	changed register "${secret[username]}" "${secret[org]}" "${secret[activation-key]}" || return 0
	rm -f "$state/repos.done"
	# Cloud images may have registered themselves, to an account without MicroShift.
	retry subscription-manager register --force "${args[@]}"
	finished
}

stage_repos() {
	local id eus='' enabled ids=() clients
	# Again, since an update may have finished in between.
	check_rhel
	changed repos "$os" "${setting[repos]}" || return 0
	# Cloud images ship with 0, and `repos --enable` then does nothing and exits 0.
	subscription-manager config --rhsm.manage_repos=1
	# An EUS image's own lock, which would override ours.
	rm -f "$root/etc/dnf/vars/releasever"
	if [[ $lock ]]; then
		retry subscription-manager release --set="$lock"
	else
		# An activation key can bring a lock with it.
		retry subscription-manager release --unset
	fi
	retry subscription-manager repos --list >"$run/offered" || die "$(<"$run/offered")"
	# Not every subscription includes extended updates. Only even minors have them, and their
	# addresses exist only under a lock.
	if grep -q "rhel-${os%.*}-for-$arch-baseos-eus-rpms" "$run/offered"; then
		[[ $lock == *[02468] ]] && eus=-eus
		[[ $lock ]] || retry subscription-manager repos --disable='*-eus-rpms'
	fi
	read -ra ids <<<"${setting[repos]//\$basearch/$arch}"
	ids+=("rhel-${os%.*}-for-$arch-"{baseos,appstream}"$eus-rpms")
	retry subscription-manager repos "${ids[@]/#/--enable=}"
	enabled=$(dnf repolist --enabled)
	for id in "${ids[@]}"; do
		grep -q "^$id " <<<"$enabled" || die "repository $id is still not enabled"
	done
	# RHUI ignores the release lock, and an update of its client turns it back on.
	[[ $enabled != *rhui* ]] || dnf config-manager --set-disabled '*rhui*'
	mapfile -t clients < <(rpm -qa '*rhui-client*')
	((${#clients[@]} == 0)) || retry dnf remove -y --noautoremove "${clients[@]}"
	dnf clean all
	finished
}

stage_packages() {
	# No glob after a patch: 4.20.3* would also match 4.20.30.
	local packages have want=${setting[patch]:-${setting[version]}.*}
	changed packages "$want" "${setting[packages]}" || return 0
	read -ra packages <<<"${setting[packages]}"
	retry dnf install -y microshift{,-release-info}"-$want" "${packages[@]}"
	have=$(rpm -q --qf '%{VERSION}' microshift)
	# shellcheck disable=SC2053 # $want is a pattern.
	[[ $have == $want ]] || die "MicroShift $have is installed, not $want"
	finished
}

# Prints the name and size of each disk that holds nothing. Reading it proves nothing, since a
# fresh encrypted volume returns noise, so this goes by partitions, mounts and signatures.
blank_disks() {
	local disk size flags found
	while read -r disk size flags; do
		# Not read-only, not removable, and not a local disk, which a stop erases. GCP's local
		# SSDs are nvme_card, with or without a number; its persistent disks are nvme_card-pd.
		[[ $flags == '0 0 disk'* && ! $flags =~ Instance|Ephemeral|nvme_card([^-]|$) ]] || continue
		((size >> 30)) || continue
		[[ $(lsblk -nro MOUNTPOINT,TYPE "$disk") == ' disk' ]] || continue
		found=$(wipefs -niO TYPE "$disk") || continue
		# Our own vgcreate, cut short, leaves a physical volume that is in no group.
		if [[ $found == LVM2_member && -f $state/vgcreate ]]; then
			found=$(pvs --noheadings -o vg_name "$disk") || continue
		fi
		[[ ${found// /} ]] || echo "$disk $size"
	done < <(lsblk -dnbpro NAME,SIZE,RO,RM,TYPE,MODEL)
}

stage_storage() {
	local try disks size=${setting[data-disk-gb]}
	if ((size == 0)) || vgs microshift &>/dev/null; then
		return
	fi
	# Device names follow no fixed order, so the disk is known by being blank and by its size.
	for try in {1..30}; do
		mapfile -t disks < <(blank_disks | grep " $((size << 30))$")
		[[ ${#disks[@]} == 0 && ${setting[data-disk]} == optional ]] && mapfile -t disks < <(blank_disks)
		if ((${#disks[@]} == 1)); then
			put 600 "$state/vgcreate" ''
			sync
			vgcreate microshift "${disks[0]% *}"
			rm "$state/vgcreate"
			return
		fi
		[[ ${setting[data-disk]} == optional ]] && return
		sleep 2
	done
	lsblk
	die "expected one blank data disk of $size GiB, found ${#disks[@]}"
}

# Changes the running firewall and the saved one. A reload would drop OVN's rules.
firewall() {
	firewall-cmd "$@"
	firewall-cmd --permanent "$@"
}

stage_firewall() {
	local port ports sources stale=()
	changed firewall "${setting[ports]}" "${setting[trusted]}" || return 0
	read -ra ports <<<"${setting[ports]}"
	read -ra sources <<<"${setting[trusted]}"
	systemctl enable --now firewalld
	# The list is of every port that we may have opened, so a user's own are never closed.
	printf '%s\n' "${ports[@]}" >>"$state/ports"
	while read -r port; do
		[[ " ${ports[*]} " == *" $port "* ]] || stale+=("--remove-port=$port")
	done < <(sort -u "$state/ports")
	((${#stale[@]} == 0)) || firewall --zone=public "${stale[@]}"
	firewall --zone=public "${ports[@]/#/--add-port=}"
	firewall --zone=trusted "${sources[@]/#/--add-source=}"
	# With that default every port is open. Setting it is permanent too, and reloads nothing.
	[[ $(firewall-cmd --get-default-zone) != trusted ]] || firewall-cmd --set-default-zone=public
	printf '%s\n' "${ports[@]}" >"$state/ports"
	finished
}

stage_configure() {
	local config entry="127.0.0.1 ${setting[hostname]}"
	# The API server dials the kubelet by the node's name, for logs and exec. That is not the
	# machine's host name, so nothing else resolves it.
	grep -qsxF "$entry" "$root/etc/hosts" || printf '\n%s\n' "$entry" >>"$root/etc/hosts"
	if [[ ${setting[own-address]-} == yes ]]; then
		# This asks the routing table for the default route's address, and sends nothing.
		names+=("$(ip -o route get 192.0.2.1 | sed 's/.* src \([^ ]*\).*/\1/')")
	fi
	# One file, because config.d is only read from 4.18 on.
	config=$(
		printf 'dns:\n  baseDomain: "%s"\nnode:\n  hostnameOverride: "%s"\napiServer:\n  subjectAltNames:\n' "${setting[domain]}" "${setting[hostname]}"
		printf '  - "%s"\n' "${names[@]}"
	)
	put 600 "$root/etc/crio/openshift-pull-secret" "$pull_secret"
	put 644 "$root/etc/microshift/config.yaml" "$config"$'\n'
	microshift show-config --mode effective >/dev/null
}

# MicroShift's own rule for deploying its storage driver.
has_storage() {
	local groups
	groups=$(vgs --noheadings -o vg_name)
	[[ -f $root/etc/microshift/lvmd.yaml || $(wc -w <<<"$groups") == 1 ]] || grep -qx ' *microshift *' <<<"$groups"
}

# Pulls the first of the release's images whose line matches.
pull() {
	local image
	image=$(grep -m1 "$1" "$root/usr/share/microshift/release/release-$arch.json" | cut -d'"' -f4) || return 0
	retry crictl pull "$image"
}

stage_start() {
	# One image from each registry proves the pull secret. Left to the health check, a bad one
	# would only show as a timeout.
	if changed crio "$pull_secret"; then
		systemctl restart crio
		pull '"pod":'
		! has_storage || pull '"registry.redhat.io/'
		finished
	fi
	# These ask systemd and not our records: microshift-cleanup-data stops and disables the unit.
	systemctl is-enabled microshift || systemctl enable microshift
	if changed microshift "$(<"$root/etc/microshift/config.yaml")" "$(rpm -q microshift)" || ! systemctl is-active microshift; then
		# MicroShift restarts itself when the clock jumps.
		chronyc waitsync 30 1 0 1 || true
		# A slow machine can overrun the unit's start timeout once, while it makes its keys.
		systemctl restart microshift || systemctl start microshift || die "$(journalctl -u microshift -n 15 -o cat)"
		finished
	fi
}

stage_health() {
	local script
	# Both checks exit 0 at once for a unit that is not enabled.
	[[ $(systemctl is-enabled microshift) == enabled ]] || die "microshift.service is not enabled"
	if [[ ${setting[healthcheck]} == builtin ]]; then
		microshift healthcheck -v=2 --timeout=600s &
	else
		script=$(<"$root/etc/greenboot/check/required.d/40_microshift_running_check.sh")
		# 4.14 waits for two storage pods even where none are deployed. DNS also has two.
		has_storage || script=${script/openshift-dns openshift-storage/openshift-dns openshift-dns}
		MICROSHIFT_WAIT_TIMEOUT_SEC=600 bash -c "$script" &
	fi
	# Unlike the other stages this one only waits, so a new attempt need not sit through it.
	while kill -0 $! 2>/dev/null; do
		superseded && kill $! && exit 1
		sleep 1
	done
	wait $!
}

delivered() {
	cat "$etc/attempt" 2>/dev/null || echo boot
}

superseded() {
	[[ $(delivered) != "$attempt" ]]
}

# The console comes first, so that it already shows whatever the installer has learnt from the status.
report() {
	local line="attempt=$attempt stage=$stage state=$1"
	echo "microshift-node: $line" | tee -a "$root/dev/console"
	put 600 "$state/status" "$line"$'\n'
}

# Takes the lock that a delivery holds, and starts over if one has arrived.
# "$0" is read afresh, since a delivery may replace this program.
settle() {
	flock 9
	superseded && exec "$0"
}

forget() {
	secret=()
	rm -f "$etc"/secrets/rhsm-*
}

# The busy lock is let go under the delivery lock. So a delivery either came in time to be
# seen here, or finds the program idle and restarts it.
conclude() {
	settle
	forget
	report "$1"
	flock -u 8
	exit 0
}

install -dm 700 "$state" "$run"
exec 8>"$run/busy" 9>"$run/delivery" </dev/null
flock 9
flock -n 8 || die "already running"

# All inputs are read under the lock, so an attempt never sees half of a delivery.
attempt=$(delivered)
while IFS='=' read -r key value || [[ $key ]]; do
	[[ $key ]] && setting[$key]=$value
done <"$etc/settings"
for key in username password org activation-key; do
	value=
	[[ -f $etc/secrets/rhsm-$key ]] && IFS= read -rd '' value <"$etc/secrets/rhsm-$key"
	secret[$key]=$value
done
pull_secret=$(cat "$etc/secrets/pull-secret" 2>/dev/null)
mapfile -t names < <(grep -s . "$etc/names")
arch=$(uname -m)

# A result is final. Running a failed attempt again at the next boot, without its credentials,
# would replace the real cause with another.
if grep -qsE "^attempt=$attempt .*=(done|failed)" "$state/status"; then
	forget
	flock -u 8
	exit 0
fi

for stage in system register repos packages storage firewall configure start health; do
	settle
	[[ $stage == repos ]] && forget
	[[ $stage == register && $attempt == boot ]] && conclude waiting
	report running
	flock -u 9
	# Not a condition, which would switch -e off inside.
	(
		set -e
		"stage_$stage"
	) &>"$state/$stage.log" 8>&- 9>&-
	status=$?
	((status)) || continue
	# What a shutdown breaks is no failure: the next boot goes on from here.
	[[ $(systemctl is-system-running) == stopping ]] && exit 0
	cp "$state/$stage.log" "$state/failure.log"
	conclude failed
done
conclude 'done'

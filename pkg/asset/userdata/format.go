package userdata

// Format is a language in which a machine takes its first instructions.
type Format string

// The formats.
const (
	CloudInit Format = "cloud-init"
	// Shell is a script that the platform runs as root at every boot.
	Shell Format = "shell"
)

// output is all that differs between formats.
type output struct {
	fileName       string
	carriesHostKey bool
	render         func(osConfig) ([]byte, error)
	// review reports every way in which a user's edit would keep the installer from its node,
	// or else the paths of the files that the edit changes.
	review func(edited []byte, want osConfig) (changed []string, err error)
}

func (f Format) output() output {
	if f == Shell {
		return output{fileName: "userdata/startup-script.sh", render: osConfig.shellScript, review: reviewShell}
	}
	return output{fileName: "userdata/cloud-init.yaml", carriesHostKey: true, render: osConfig.cloudConfig, review: reviewCloudConfig}
}

// FileName is the userdata's name in the store.
func (f Format) FileName() string { return f.output().fileName }

// CarriesHostKey reports whether the userdata gives the machine its first host key. A script runs
// after sshd has started, so there the machine makes its own, and the platform must tell it.
func (f Format) CarriesHostKey() bool { return f.output().carriesHostKey }

// Machines is what a platform's machines ask of their userdata.
type Machines struct {
	Format Format
	// Limit is the most bytes that the platform takes.
	Limit int
	// NewerRHEL is for a platform that lacks images of some RHEL minors, and boots a newer one in their place.
	NewerRHEL bool
}

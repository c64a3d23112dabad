package userdata

// Format is a language in which a machine takes its first instructions.
type Format string

// The formats.
const (
	CloudInit Format = "cloud-init"
	// Shell is a script that the platform runs as root at every boot.
	Shell Format = "shell"
)

// FileName is the userdata's name in the store.
func (f Format) FileName() string {
	if f == Shell {
		return "userdata/startup-script.sh"
	}
	return "userdata/cloud-init.yaml"
}

// CarriesHostKey reports whether the userdata gives the machine its first host key. A script runs
// after sshd has started, so there the machine makes its own, and the platform must tell it.
func (f Format) CarriesHostKey() bool { return f != Shell }

// Machines is what a platform's machines ask of their userdata.
type Machines struct {
	Format Format
	// Limit is the most bytes that the platform takes.
	Limit int
	// NewerRHEL is for a platform that lacks images of some RHEL minors, and boots a newer one in their place.
	NewerRHEL bool
}

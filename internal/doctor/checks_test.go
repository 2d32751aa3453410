package doctor

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/doctor/unitfile"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

const (
	containerdSocket = "unix:///run/containerd/containerd.sock"
	otherSocket      = "unix:///run/other.sock"
	ownFlags         = "/etc/default/kubelet"
)

var today = time.Date(2030, 6, 1, 0, 0, 0, 0, time.UTC)

func v(text string) version.Version {
	parsed, _ := version.Parse(text)
	return parsed
}

func minor(number int) version.Minor { return version.Minor{Major: 1, Number: number} }

func servers(numbers ...int) []apiserver {
	var all []apiserver
	for _, number := range numbers {
		all = append(all, apiserver{minor(number), "https://api"})
	}
	return all
}

// started returns a kubelet's setup with these flags from a file.
func started(file, flags string, configs ...kubeletConfig) kubeletSetup {
	command := []unitfile.Word{{Text: packagedKubelet, File: "/etc/systemd/system/kubelet.service.d/own.conf"}}
	for _, word := range unitfile.Words(flags) {
		command = append(command, unitfile.Word{Text: word, File: file})
	}
	return kubeletSetup{Service: unitfile.Service{Command: command}, flags: flagsOf(command), configs: configs}
}

// judged is a piece of evidence, and a part of each finding that it must give.
// A finding is written as "severity id: evidence fix commands", with " [repair]" after it if --fix would act.
type judged struct {
	evidence evidence
	want     []string
}

func gives(e evidence, want ...string) judged { return judged{e, want} }

func expectJudged(t *testing.T, check func(evidence) []Finding, cases map[string]judged) {
	t.Helper()
	c, _, err := catalog.Load("")
	testenv.Check(t, err)

	for name, one := range cases {
		t.Run(name, func(t *testing.T) {
			one.evidence.catalog = c
			one.evidence.now = today
			findings := check(one.evidence)
			if len(findings) != len(one.want) {
				t.Fatalf("got %+v, want %q", findings, one.want)
			}

			for i, finding := range findings {
				part, repairs := strings.CutSuffix(one.want[i], " [repair]")
				testenv.Contains(t, fmt.Sprintf("%s %s: %s %s %s", cmp.Or(finding.Severity, Warning), finding.ID, finding.Evidence, finding.Fix, strings.Join(finding.Commands, "; ")), part)
				if repairs != (finding.repair != repair{}) {
					t.Errorf("the repair is %+v", finding.repair)
				}
			}
		})
	}
}

func TestAJoinedNodesKubeletMustStartAtBoot(t *testing.T) {
	expectJudged(t, checkEnabled, map[string]judged{
		"not joined":   gives(evidence{kubeletMasked: true}),
		"enabled":      gives(evidence{joined: true, kubeletEnabled: true}),
		"disabled":     gives(evidence{joined: true}, "is disabled"),
		"OpenRC":       gives(evidence{joined: true, init: openRC}, "rc-update add kubelet default"),
		"another init": gives(evidence{joined: true, init: unknownInit}),
		"masked":       gives(evidence{joined: true, kubeletEnabled: true, kubeletMasked: true}, "is masked"),
	})
}

func TestARestartIsDueAfterAnUpgrade(t *testing.T) {
	expectJudged(t, checkRunningVersion, map[string]judged{
		"stopped":       gives(evidence{kubelet: v("1.34.3")}),
		"current":       gives(evidence{kubelet: v("1.34.3"), runningKubeletVersion: v("1.34.3")}),
		"another patch": gives(evidence{kubelet: v("1.34.3"), runningKubeletVersion: v("1.34.0")}, "1.34.3 is installed. Run:"),
		"another minor": gives(evidence{kubelet: v("1.34.3"), runningKubeletVersion: v("1.33.4")}, "Drain the node"),
	})
}

func TestOnlyAnUnchangedCopyOfTheDropInIsRemoved(t *testing.T) {
	expectJudged(t, checkShadow, map[string]judged{
		"none":   gives(evidence{}),
		"edited": gives(evidence{shadow: shadow{hidden: "/packaged"}}, "hides /packaged"),
		"a copy": gives(evidence{shadow: shadow{hidden: "/packaged", plainCopy: true}}, "drop-in-shadowed [repair]"),
	})
}

func TestUnreadDropInsMatterOnlyWithAKubelet(t *testing.T) {
	expectJudged(t, checkConfigDir, map[string]judged{
		"all read":   gives(evidence{setup: started(ownFlags, "--v=2")}),
		"no kubelet": gives(evidence{unreadDropIns: []string{"/a.conf"}}),
		"unread":     gives(evidence{setup: started(ownFlags, "--v=2"), unreadDropIns: []string{"/a.conf"}}, "config-dir-unread: /a.conf"),
	})
}

func TestTheSocketInUseMustBeTheConfiguredOne(t *testing.T) {
	const flag = socketFlag + "=" + containerdSocket
	dropIn := kubeletConfig{file: "/a.conf", Endpoint: otherSocket}

	expectJudged(t, checkSocket, map[string]judged{
		"only a flag":            gives(evidence{setup: started(kubeadmFlags, flag)}),
		"a flag over a drop-in":  gives(evidence{setup: started(ownFlags, flag, dropIn)}, "cri-socket-overridden"),
		"a flag over kubeadm's":  gives(evidence{setup: started(ownFlags, flag), instanceSocket: otherSocket}, "cri-socket-overridden"),
		"not merged":             gives(evidence{socket: Setting{Value: containerdSocket}, instanceSocket: otherSocket}, "cri-socket-unmerged"),
		"two names for one path": gives(evidence{socket: Setting{Value: "/var/run/other.sock"}, instanceSocket: otherSocket}),
	})
}

func TestALeftoverSocketFlagIsRemovedOnlyIfNothingChanges(t *testing.T) {
	const flag = socketFlag + "=" + otherSocket
	node := func(kubeadm, flagFile, configured string) evidence {
		return evidence{
			kubeadm: v(kubeadm), instanceSocket: otherSocket, kubeadmFlagsText: `KUBELET_KUBEADM_ARGS="--v=2 ` + flag + `"`,
			setup: started(flagFile, flag, kubeletConfig{file: "/config.yaml", Endpoint: configured}),
		}
	}

	expectJudged(t, checkSocket, map[string]judged{
		"kubeadm still writes it": gives(node("1.31.4", kubeadmFlags, otherSocket)),
		"safe":                    gives(node("1.34.3", kubeadmFlags, otherSocket), "cri-socket-flag-leftover [repair]"),
		"the socket would change": gives(node("1.34.3", kubeadmFlags, containerdSocket), "cri-socket-flag-leftover"),
		"the administrator's":     gives(node("1.34.3", ownFlags, otherSocket), "cri-socket-flag-leftover"),
	})
}

func TestInstalledVersionsMustFitTheAPIServer(t *testing.T) {
	expectJudged(t, checkSkew, map[string]judged{
		"three minors older":    gives(evidence{kubelet: v("1.31.4"), apiservers: servers(34)}),
		"four minors older":     gives(evidence{kubelet: v("1.30.3"), apiservers: servers(34)}, "Bring kubelet to 1.31 to 1.34"),
		"newer, and told twice": gives(evidence{kubelet: v("1.34.3"), apiservers: servers(33, 33)}, "That version is from https://api."),
		"kubectl":               gives(evidence{kubectl: v("1.34.3"), apiservers: servers(32)}, "kubectl 1.34 is too new"),
	})
}

func TestTheKubeletAndTheRuntimeShareAMountNamespace(t *testing.T) {
	node := func(kubelet, runtime, kubensLink string) evidence {
		return evidence{
			runningKubelet: process{mountNamespace: kubelet}, runningRuntime: process{mountNamespace: runtime},
			hostMountNamespace: "host", kubensLink: kubensLink,
		}
	}

	expectJudged(t, checkNamespaces, map[string]judged{
		"both on the host": gives(node("host", "host", "")),
		"both in kubens":   gives(node("own", "own", "/link")),
		"one is stopped":   gives(node("", "own", "/link")),
		"split":            gives(node("own", "host", "/link"), "mount-namespace-split"),
		"before a reboot":  gives(node("host", "host", "/link"), "kubens-not-in-effect"),
	})
}

func TestAServiceRunsInItsSlice(t *testing.T) {
	moved := process{unit: "kubelet.service", slice: "a.slice", cgroup: "/a.slice/kubelet.service"}
	stuck := process{unit: "containerd.service", slice: "a.slice", cgroup: "/extra.slice/containerd.service"}

	expectJudged(t, checkSlices, map[string]judged{
		"no slice":  gives(evidence{runningKubelet: process{cgroup: "/system.slice/kubelet.service"}}),
		"one stuck": gives(evidence{runningKubelet: moved, runningRuntime: stuck}, "not-in-slice: containerd.service"),
	})
}

func TestAnEnforcedCgroupNeedsTheSystemsControllers(t *testing.T) {
	node := func(enforce string, controllers ...string) evidence {
		return evidence{
			setup:             started(ownFlags, "--enforce-node-allocatable="+enforce),
			systemControllers: []string{"cpu", "cpuset", "pids"}, reserved: cgroup{"/a.slice", controllers},
		}
	}

	expectJudged(t, checkControllers, map[string]judged{
		"not enforced": gives(node("pods")),
		"complete":     gives(node("pods,kube-reserved", "cpu", "cpuset", "pids")),
		"incomplete":   gives(node("pods,kube-reserved", "cpu"), "/a.slice lacks cpuset, pids,"),
	})
}

func TestADroppedFlagIsRemovedOnlyWhenThatIsSafe(t *testing.T) {
	const flag = pauseFlag + "=pause"
	node := func(kubelet, kubeadm, file string, target version.Minor) evidence {
		return evidence{
			kubelet: v(kubelet), kubeadm: v(kubeadm), target: target,
			setup: started(file, flag), kubeadmFlagsText: `KUBELET_KUBEADM_ARGS="` + flag + `"`,
		}
	}
	edited := node("1.35.1", "1.35.1", kubeadmFlags, version.Minor{})
	edited.kubeadmFlagsText += "\n# ours\n"

	expectJudged(t, checkFlags, map[string]judged{
		"still accepted":       gives(node("1.34.3", "1.34.3", kubeadmFlags, version.Minor{})),
		"only by the target":   gives(node("1.34.3", "1.35.1", kubeadmFlags, minor(35)), "kubelet 1.35 exits"),
		"by the installed one": gives(node("1.35.1", "1.35.1", kubeadmFlags, version.Minor{}), "flag-dropped [repair]"),
		"kubeadm needs a flag": gives(node("1.35.0", "1.35.0", kubeadmFlags, version.Minor{}), "flag-dropped"),
		"the administrator's":  gives(node("1.35.1", "1.35.1", ownFlags, version.Minor{}), "Remove the flag from "+ownFlags),
		"an edited file":       gives(edited, "flag-dropped"),
	})
}

func TestANewKubeletRefusesCgroupV1UnlessToldOtherwise(t *testing.T) {
	allowed := kubeletConfig{FailCgroupV1: "false"}

	expectJudged(t, checkCgroupVersion, map[string]judged{
		"cgroup v2":     gives(evidence{kubelet: v("1.35.0")}),
		"an old one":    gives(evidence{cgroupV1: true, kubelet: v("1.34.3")}),
		"the target":    gives(evidence{cgroupV1: true, kubelet: v("1.34.3"), target: minor(35)}, "cgroup-v1"),
		"allowed":       gives(evidence{cgroupV1: true, target: minor(35), setup: started(ownFlags, "--v=2", allowed)}),
		"the flag wins": gives(evidence{cgroupV1: true, target: minor(35), setup: started(ownFlags, "--fail-cgroupv1=true", allowed)}, "cgroup-v1"),
	})
}

func TestAnUpgradeMayNotSkipAMinor(t *testing.T) {
	expectJudged(t, checkTargetSkew, map[string]judged{
		"the next minor":      gives(evidence{joined: true, target: minor(35), apiservers: servers(34)}),
		"not joined":          gives(evidence{target: minor(36), kubeadm: v("1.34.3")}),
		"going by kubeadm":    gives(evidence{joined: true, target: minor(36), kubeadm: v("1.34.3")}, "Upgrade to 1.35 first"),
		"the API server wins": gives(evidence{joined: true, target: minor(36), kubeadm: v("1.34.3"), apiservers: servers(35)}),
	})
}

func TestAWorkerIsUpgradedAfterItsControlPlane(t *testing.T) {
	expectJudged(t, checkTargetOrder, map[string]judged{
		"after":             gives(evidence{target: minor(35), apiservers: servers(35)}),
		"before":            gives(evidence{target: minor(35), apiservers: servers(34)}, "control-plane-behind"),
		"the control plane": gives(evidence{target: minor(35), apiservers: servers(34), controlPlane: true}),
	})
}

func TestContainerdIsJudgedWithinItsOwnSeries(t *testing.T) {
	c := &catalog.Catalog{VersionFiles: []*catalog.VersionFile{{Minor: minor(35), Containerd: []version.Version{v("1.7.28"), v("2.1.5")}}}}
	for installed, tooOld := range map[string]bool{"1.6.40": true, "1.7.27": true, "1.7.28": false, "2.0.9": true, "2.1.5": false, "2.2.0": false} {
		e := evidence{catalog: c, target: minor(35), containerd: v(installed)}
		if findings := checkRuntimeVersion(e); tooOld != (len(findings) == 1) || runtimeNotes(e) != nil {
			t.Errorf("%s gives %+v and %q", installed, findings, runtimeNotes(e))
		}
	}

	for want, e := range map[string]evidence{
		"version is not known": {catalog: c, target: minor(35)},
		"this node's runtime":  {catalog: c, target: minor(35), containerd: v("1.6.0"), socket: Setting{Value: "unix:///run/crio/crio.sock"}},
	} {
		testenv.Contains(t, strings.Join(runtimeNotes(e), "\n"), want)
		if findings := checkRuntimeVersion(e); findings != nil {
			t.Errorf("got %+v beside the note %q", findings, want)
		}
	}
}

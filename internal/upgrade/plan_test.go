package upgrade

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubeparcel/kubeparcel/internal/doctor"
	"github.com/kubeparcel/kubeparcel/internal/format/deb"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
	"github.com/kubeparcel/kubeparcel/internal/upgrade/manager"
	"github.com/kubeparcel/kubeparcel/test/testenv"
)

func v(text string) version.Version { return version.Foreign(text) }

type change func(*node)

// worker is at 1.33.4 with credentials, in a cluster at 1.34.3. The repository of 1.34 has a later patch too.
func worker(changes ...change) node {
	n := node{
		name: "n", socket: "unix:///run/containerd/containerd.sock", canDrain: true,
		kubelet: v("1.33.4"), cluster: v("1.34.3"), apiServers: []apiServer{{"other", v("1.34.3")}},
		installed: map[part]manager.Package{}, isStale: map[part]bool{},
		repository: manager.Switch{From: "https://u:secret@example.org/v1.33/", To: "https://u:secret@example.org/v1.34/"},
	}

	for _, c := range append([]change{has("1.33.4-1", kubeadm, kubelet), offers("1.34.3-1", kubeadm, kubelet), offers("1.34.5-1", kubeadm, kubelet)}, changes...) {
		c(&n)
	}
	return n
}

func nameOf(p part) string {
	return strings.NewReplacer("the ", "", "target's ", "").Replace(string(p))
}

func has(full string, parts ...part) change {
	return func(n *node) {
		for _, p := range parts {
			n.installed[p] = manager.Package{Name: nameOf(p), Version: full}
		}
	}
}

func offersFrom(origin, full string, parts ...part) change {
	return func(n *node) {
		for _, p := range parts {
			n.offers = append(n.offers, manager.Package{Name: nameOf(p), Version: full, Origin: origin})
		}
	}
}

func offers(full string, parts ...part) change { return offersFrom("ours", full, parts...) }

// controlPlane gives the versions of the node's own, of kubeadm's configuration, and of the other control planes.
func controlPlane(own, cluster string, others ...string) change {
	return func(n *node) {
		n.controlPlane, n.cluster, n.apiServers = v(own), v(cluster), nil
		for _, other := range others {
			n.apiServers = append(n.apiServers, apiServer{"other", v(other)})
		}
	}
}

func runs(kubelet string) change { return func(n *node) { n.kubelet = v(kubelet) } }

func cordoned(n *node)           { n.isCordoned = true }
func ownCordon(n *node)          { n.isCordoned, n.isOwnCordon = true, true }
func switched(n *node)           { n.repository.From = n.repository.To }
func withoutCredentials(n *node) { n.canDrain = false }

func planned(t *testing.T, wanted string, n node) (plan, error) {
	t.Helper()
	w, err := ParseWanted(wanted)
	testenv.Check(t, err)

	if err := checkMinor(n, w.Minor); err != nil {
		return plan{}, err
	}
	return planFor(n, w, deb.Format{}.CompareVersions)
}

const whole = "download kubeadm install-kubeadm check drain install-kubelet switch-repository restart await-ready uncordon"

func TestThePlanHoldsTheStepsThatAreStillDue(t *testing.T) {
	atTarget := has("1.34.3-1", kubeadm, kubelet)
	for name, c := range map[string]struct {
		wanted string
		node   node
		want   string
	}{
		"a worker follows the cluster's patch": {"1.34", worker(), "worker 1.34.3: " + whole},
		"or the one that is named":             {"v1.34.5", worker(), "worker 1.34.5: " + whole},
		"the first control plane leads":        {"1.34", worker(controlPlane("1.33.4", "1.33.4", "1.33.4")), "first-control-plane 1.34.5: " + whole},
		"a further one follows":                {"1.34", worker(controlPlane("1.33.4", "1.34.3", "1.34.3")), "further-control-plane 1.34.3: " + whole},
		"a patch": {
			"1.34", worker(controlPlane("1.34.3", "1.34.3"), atTarget, runs("1.34.3"), switched),
			"first-control-plane 1.34.5: download kubeadm install-kubeadm check drain install-kubelet restart await-ready uncordon",
		},
		"kubeadm was cut off after its upload": {"1.34", worker(controlPlane("1.34.3", "1.34.3")), "first-control-plane 1.34.3: " + whole},
		"a lone control plane is drained": {
			"1.34", worker(controlPlane("1.34.3", "1.34.3"), has("1.34.3-1", kubeadm), ownCordon),
			"first-control-plane 1.34.3: download install-kubelet switch-repository restart await-ready uncordon",
		},
		"a control plane's kubelet catches up": {
			"1.34", worker(controlPlane("1.35.1", "1.35.1"), has("1.35.1-1", kubeadm)),
			"first-control-plane 1.34.5: download drain install-kubelet switch-repository restart await-ready uncordon",
		},
		"no credentials": {
			"1.34", worker(withoutCredentials),
			"worker 1.34.3: download kubeadm install-kubeadm check stop-for-drain install-kubelet switch-repository restart await-ready",
		},
		"the administrator's cordon stays": {
			"1.34", worker(cordoned, func(n *node) { n.podsLeft = []string{"default/a"} }), "worker 1.34.3: " + strings.TrimSuffix(whole, " uncordon"),
		},
		"the kubelet came before kubeadm": {
			"1.34", worker(atTarget, switched), "worker 1.34.3: download kubeadm check drain restart await-ready uncordon",
		},
		"and has been started since": {
			"1.34", worker(atTarget, switched, runs("1.34.3"), func(n *node) { n.missedKubeadm = true }), "worker 1.34.3: download kubeadm await-ready",
		},
		"kubeadm was cut off before the add-ons": {
			"1.34.3", worker(controlPlane("1.34.3", "1.34.3"), atTarget, switched, runs("1.34.3"), func(n *node) { n.kubeProxy = v("1.34.0") }),
			"first-control-plane 1.34.3: download kubeadm await-ready",
		},
		"only the uncordon is left": {"1.34", worker(atTarget, runs("1.34.3"), switched, ownCordon), "worker 1.34.3: await-ready uncordon"},
		"nothing is left":           {"1.34", worker(atTarget, runs("1.34.3"), switched), "worker 1.34.3: await-ready"},
		"a new kubectl needs no drain": {
			"1.34", worker(atTarget, runs("1.34.3"), switched, has("1.33.4-1", kubectl), offers("1.34.3-1", kubectl)), "worker 1.34.3: download install-kubelet await-ready",
		},
		"a new revision needs no kubeadm": {
			"1.34", worker(atTarget, runs("1.34.3"), switched, offers("1.34.3-2", kubelet)), "worker 1.34.3: download drain install-kubelet restart await-ready uncordon",
		},
		"a vendor's build of the cluster's patch": {"1.34", worker(offers("1.34.3+acme.2-1", kubeadm, kubelet)), "worker 1.34.3+acme.2: " + whole},
	} {
		t.Run(name, func(t *testing.T) {
			p, err := planned(t, c.wanted, c.node)
			testenv.Check(t, err)

			got := fmt.Sprintf("%s %s:", p.role, p.target)
			for _, step := range p.steps {
				got += " " + string(step.ID)
				testenv.Lacks(t, step.Description, "secret")
			}
			if got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestAnUpgradeOutOfOrderIsRefused(t *testing.T) {
	for want, c := range map[string]struct {
		wanted string
		node   node
	}{
		"cannot skip a minor; run kubeparcel upgrade 1.34 first": {"1.35", worker()},
		"this node is at 1.32":                      {"1.34", worker(has("1.32.3-1", kubeadm))},
		"the control plane late is at 1.33.4":       {"1.34", worker(func(n *node) { n.apiServers = append(n.apiServers, apiServer{"late", v("1.33.4")}) })},
		"upgrade every control plane to 1.33":       {"1.34", worker(controlPlane("1.33.4", "1.33.4", "1.32.3"))},
		"install a kubeadm of 1.34 first":           {"1.34", worker(has("1.35.0-1", kubeadm))},
		"is past 1.32":                              {"1.32", worker()},
		"is past 1.34.3":                            {"1.34.3", worker(has("1.34.5-1", kubeadm, kubelet), runs("1.34.5"))},
		"the cluster is at 1.34.5 already":          {"1.34.3", worker(controlPlane("1.33.4", "1.34.5", "1.34.5"))},
		"choose among 1.34.3, 1.34.5":               {"1.34.4", worker(offers("1.34.4-1", kubeadm))},
		"https://example.org/v1.34/ has no kubeadm": {"1.34", worker(has("1.34.3-1", kubeadm, kubelet), func(n *node) { n.offers = nil })},
	} {
		_, err := planned(t, c.wanted, c.node)
		testenv.Contains(t, fmt.Sprint(err), want)
	}
}

func TestOnlyTheRepositorysOwnCompanionsMoveAlong(t *testing.T) {
	p, err := planned(t, "1.34", worker(
		has("1.7.24-1", runtime), offersFrom("the distribution", "1.7.28-1", runtime),
		has("1.33.0-1", criTools), offers("1.34.0-1", criTools), offers("1.34.0-10", criTools), offers("1.34.0-9", criTools),
		has("1.8.0-1", cniPlugins), offers("1.7.1-1", cniPlugins),
		has("1.33.4-1", kubectl), offers("1.34.3-1", kubeadmNode)))
	testenv.Check(t, err)

	testenv.Contains(t, fmt.Sprint(p.moves(), p.services(worker())), "[{kubeadm 1.33.4-1 1.34.3-1} {kubelet 1.33.4-1 1.34.3-1} {crictl 1.33.0-1 1.34.0-10}] [kubelet]")
	testenv.Contains(t, fmt.Sprint(p.notes), "kubectl does not move along", "also has 1.34.5")
}

func TestOldImagesStayUntilTheLastControlPlaneHasMoved(t *testing.T) {
	packaged := []change{has("", images), offers("1.34.3-1", images), func(n *node) { n.oldImages = []manager.Package{{Name: "old"}} }}

	for other, isRemoved := range map[string]bool{"1.33.4": false, "1.34.3": true} {
		p, err := planned(t, "1.34.3", worker(append(packaged, controlPlane("1.33.4", other, other))...))
		if err != nil || p.has(removeOldImages) != isRemoved || !p.isMoving(images) {
			t.Errorf("beside %s: %v, %v", other, p.steps, err)
		}
	}
}

func TestAVendorsSuffixReachesOnlyAClusterThatRunsAVendorsImages(t *testing.T) {
	for cluster, want := range map[string]string{"1.33.4": "1.34.6", "1.33.4+acme.1": "1.34.6+acme.1"} {
		p, err := planned(t, "1.34", worker(controlPlane(cluster, cluster), offers("1.34.6+acme.1-1", kubeadm, kubelet)))
		if err != nil || p.clusterTarget.String() != want {
			t.Errorf("from %s: %s, %v", cluster, p.clusterTarget, err)
		}
	}
}

func TestAFindingStopsAnUpgradeUnlessItIsKnownToBeHarmless(t *testing.T) {
	p, err := planned(t, "1.34", worker())
	testenv.Check(t, err)
	findings := []doctor.Finding{
		{ID: "a-new-warning", Severity: doctor.Warning}, {ID: "bridge-filter-off", Severity: doctor.Critical},
		{ID: "kubelet-disabled", Severity: doctor.Warning}, {ID: "restart-due", Severity: doctor.Warning}, {ID: "swap-on", Severity: doctor.Critical},
		{ID: "flag-dropped", Severity: doctor.Warning, InUpgrade: doctor.MendedByKubeadm},
	}

	for isBeforeKubeadm, want := range map[bool]string{true: "a-new-warning bridge-filter-off", false: "a-new-warning bridge-filter-off flag-dropped"} {
		var ids []string
		for _, f := range p.blockers(findings, []string{"swap-on"}, isBeforeKubeadm) {
			ids = append(ids, f.ID)
		}
		if got := strings.Join(ids, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAKubeletThatIsNotItsPackagesStopsAnUpgradeUnlessItIsTheTargets(t *testing.T) {
	findings := []doctor.Finding{{ID: "program-not-packaged", Severity: doctor.Warning, InUpgrade: doctor.MendedByInstall}}

	for file, want := range map[string]int{"1.34.3": 0, "1.34.3+acme.1": 1, "1.34.0": 1, "1.33.9": 1} {
		p, err := planned(t, "1.34", worker(func(n *node) { n.kubeletFile = v(file) }))
		testenv.Check(t, err)

		if got := len(p.blockers(findings, nil, true)); got != want {
			t.Errorf("with kubelet %s in place, %d findings stop the upgrade, and not %d", file, got, want)
		}
	}
}

func TestPodsThatGetNoImageNeitherStopNorFailAnUpgrade(t *testing.T) {
	p, err := planned(t, "1.34", worker())
	testenv.Check(t, err)
	findings := []doctor.Finding{{ID: "images-not-arriving", Severity: doctor.Critical}, {ID: "swap-on", Severity: doctor.Critical}}

	for _, left := range [][]doctor.Finding{p.blockers(findings, nil, true), faults(findings, nil)} {
		if len(left) != 1 || left[0].ID != "swap-on" {
			t.Errorf("got %v, want only swap-on", left)
		}
	}
}

func TestAControlPlanesVersionIsReadFromItsImage(t *testing.T) {
	for text, want := range map[string]string{
		"    image: registry.k8s.io/kube-apiserver:v1.34.3\n":                              "1.34.3",
		"# image: r/kube-scheduler:v1.30.0\n image: \"r:5000/kube-scheduler:v1.34.3_a.1\"": "1.34.3+a.1",
		"r/kube-controller-manager-amd64:v1.35.0-rc.0@sha256:00":                           "1.35.0~rc.0",
		"r/own-apiserver:latest": "0.0.0",
	} {
		if got := imageVersion(text).String(); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

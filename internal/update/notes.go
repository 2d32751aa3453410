package update

import (
	"fmt"
	"slices"
	"strings"
)

// Notes says what the update changed beside the patches, and what it left for the user to do.
func (r Report) Notes() []string {
	var notes []string
	for _, patch := range r.Minors {
		notes = append(notes, patch.notes()...)
		if patch.imagesProblem != nil && r.shipsImages {
			notes = append(notes, fmt.Sprintf("the images of kubeadm %s are unknown: %v", patch.after().Upstream(), patch.imagesProblem))
		}
	}
	notes = append(notes, companionNotes(r.Companions)...)

	for _, v := range r.NewMinors {
		if !slices.ContainsFunc(r.Minors, func(p Patch) bool { return p.Minor == v.Minor() }) {
			notes = append(notes, fmt.Sprintf("Kubernetes %[1]s has the pre-release %[2]s, and is added once it is released; to have it now, "+
				"list it under `minors`, or write versions/%[1]s.yaml with `schema: 1` and `patch: %[2]s`, and update again", v.Minor(), v.Upstream()))
		}
	}

	if r.DryRun && len(r.Files) > 0 {
		notes = append(notes, "without --dry-run, this would write "+strings.Join(r.Files, ", "))
	}
	return notes
}

// unknownOfNewMinor is what no file of upstream's tells about a minor.
const unknownOfNewMinor = "its end of life, the containerd releases that are tested with it, and its kubelet's changes to flags and feature gates"

func (p Patch) notes() []string {
	var notes []string
	say := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }

	if p.refusal != nil {
		say("the newest patch of %s is unknown: %v", p.Minor, p.refusal)
	}
	if p.Outcome == Vendored {
		say("Kubernetes %s is out, and the vendor build %s stays; change it by hand once you have a newer one", p.Marker.Upstream(), p.Catalog.Upstream())
	}

	if p.Outcome == Added {
		say("Kubernetes %s is a new minor, and gets a file in versions/; these are not known: %s", p.Minor, unknownOfNewMinor)
	}
	if p.isUnlisted {
		say("to build Kubernetes %s, add it to `minors` in kubeparcel.yaml", p.Minor)
	}

	switch {
	case p.Pause != "":
		say("Kubernetes %s goes with the pause image %s, says %s", p.Minor, p.Pause, p.dependencies.From)
	case p.Problem != "" && p.versionFile.Pause == "":
		say("the pause image of Kubernetes %s is still unknown, and its companions may be older than those that it is tested with: %s", p.Minor, p.Problem)
	case p.Problem != "":
		say("what Kubernetes %s is tested with is unknown: %s", p.after().Upstream(), p.Problem)
	}
	return notes
}

// companionNotes says each thing once, for all the minors that it is true of.
func companionNotes(companions []Companion) []string {
	type news struct{ name, text string }
	var order []news
	minors := map[news][]string{}

	for _, c := range companions {
		for _, text := range []string{c.change(), c.Problem} {
			key := news{c.Name, text}
			if text != "" && minors[key] == nil {
				order = append(order, key)
			}
			minors[key] = append(minors[key], c.Minor.String())
		}
	}

	notes := make([]string, len(order))
	for i, key := range order {
		notes[i] = fmt.Sprintf("%s for Kubernetes %s: %s", key.name, strings.Join(minors[key], ", "), key.text)
	}
	return notes
}

func (c *Companion) change() string {
	switch {
	case c.Version.IsZero():
		return ""
	case c.Catalog.IsZero():
		return fmt.Sprintf("%s, from %s", c.Version.Upstream(), c.From)
	}
	return fmt.Sprintf("%s replaces %s, from %s", c.Version.Upstream(), c.Catalog.Upstream(), c.From)
}

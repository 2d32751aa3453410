package lint

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubeparcel/kubeparcel/internal/build/render"
	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/catalog/yamlfile"
	"github.com/kubeparcel/kubeparcel/internal/model/skew"
	"github.com/kubeparcel/kubeparcel/internal/model/version"
)

// refusal is a flag or setting in a drop-in that some kubelet does not accept.
type refusal struct {
	pos         yamlfile.Pos
	owner, word string // the package that ships the drop-in, and the flag or setting
}

// refusals gathers the minors for each refusal, so that one mistake is one fault.
type refusals map[refusal]*minors

type minors struct{ owners, kubelets []version.Minor }

var (
	configuresKubelet = regexp.MustCompile(`/kubelet\.service$|/kubelet\.(service|conf)\.d/`)
	flagWord          = regexp.MustCompile(`(?:^|[\s"'=])(--[a-zA-Z0-9][\w-]*)`)
	settingWord       = regexp.MustCompile(`^\s*(\w+)\s*[=:]\s*\S`)
	// Lines with other programs' flags.
	otherCommand = regexp.MustCompile(`^\s*(Exec(Condition|StartPre|StartPost|Reload|Stop|StopPost)|Description)\s*=`)
)

// checkDropIns checks a package's kubelet drop-ins against every kubelet that the skew policy allows beside it.
func (m refusals) checkDropIns(c *catalog.Catalog, p *render.Package) {
	facts := p.Target.Kubernetes
	if facts == nil {
		return
	}

	window, ok := facts.Windows[skew.Kubelet]
	if p.Target.Spec.Component() == skew.Kubelet {
		window.Oldest, window.Newest = facts.VersionFile.Minor, facts.VersionFile.Minor
	} else if !ok {
		return
	}

	for _, file := range p.Files {
		if file.Src == "" || !configuresKubelet.MatchString(file.Path) {
			continue
		}
		origin, err := c.FileFor(file.Pos, file.Src)
		if err != nil { // rendering has reported it
			continue
		}

		uses := usesIn(string(file.Data))
		for minor := window.Oldest; window.Contains(minor); minor = minor.Add(1) {
			kubelet := c.Kubelet(minor)
			for _, use := range uses {
				if !use.suits(kubelet) {
					m.add(refusal{yamlfile.Pos{File: origin.Name, Line: use.line}, p.Target.Package(), use.word}, facts.VersionFile.Minor, minor)
				}
			}
		}
	}
}

// use is a flag or a setting on a line of a drop-in.
type use struct {
	line int
	word string
}

func (u use) suits(kubelet catalog.KubeletFacts) bool {
	if strings.HasPrefix(u.word, "--") {
		return slices.Contains(kubelet.Flags, u.word)
	}
	return !slices.Contains(kubelet.LaterSettings, u.word)
}

// usesIn finds the kubelet's flags and all settings in a unit, a drop-in or a configuration file.
func usesIn(text string) []use {
	var uses []use
	otherProgram, continued := false, false
	for i, line := range strings.Split(text, "\n") {
		if trimmed := strings.TrimSpace(line); strings.HasPrefix(trimmed, "#") || strings.HasPrefix(trimmed, ";") {
			continue
		}

		if !continued {
			otherProgram = otherCommand.MatchString(line)
		}
		continued = strings.HasSuffix(line, `\`)

		if m := settingWord.FindStringSubmatch(line); m != nil {
			uses = append(uses, use{i + 1, m[1]})
		}

		if _, arguments, found := strings.Cut(line, "bin/kubelet "); found {
			line = arguments // what comes before belongs to a wrapper
		}
		for _, m := range flagWord.FindAllStringSubmatch(line, -1) {
			if !otherProgram {
				uses = append(uses, use{i + 1, m[1]})
			}
		}
	}
	return uses
}

func (m refusals) add(key refusal, owner, kubelet version.Minor) {
	if m[key] == nil {
		m[key] = &minors{}
	}
	m[key].owners, m[key].kubelets = append(m[key].owners, owner), append(m[key].kubelets, kubelet)
}

func (m refusals) faults() yamlfile.Faults {
	var faults yamlfile.Faults
	for key, found := range m {
		faults.Add(key.pos, "%s %s ships %s, which kubelet %s may run with and does not accept; "+
			"fix the name, or ship it in the kubelet package with a `when`", key.owner, list(found.owners), key.word, list(found.kubelets))
	}
	return faults
}

func list(all []version.Minor) string {
	var names []string
	for _, minor := range slices.Compact(slices.SortedFunc(slices.Values(all), version.Minor.Compare)) {
		names = append(names, minor.String())
	}
	return strings.Join(names, ", ")
}

// Package site writes the page that people see at a repository's root.
package site

import (
	"bytes"
	"cmp"
	_ "embed" // for the page
	"html/template"
	"slices"

	"github.com/kubeparcel/kubeparcel/internal/repo/client"
	"github.com/kubeparcel/kubeparcel/internal/repo/index"
	"github.com/kubeparcel/kubeparcel/internal/repo/store"
)

// placeholder stands for the repository's address, if the publisher gave none. The page's script fills it in.
const placeholder = "REPOSITORY_URL"

//go:embed page.html
var source string

type page struct {
	*index.Index
	Placeholder string
	Sections    []section // stable before prerelease, and newest first
}

type section struct {
	index.Line
	Setups []client.Setup
	Rows   []row
}

// row is one version of a package, with its file for each architecture and format.
type row struct {
	Name, Version string
	Packages      []index.Package
}

// Page returns index.html. It loads nothing else.
func Page(x *index.Index) (store.Document, error) {
	layout, err := template.New("").Parse(source)
	if err != nil {
		return store.Document{}, err
	}
	address, err := client.ParseURL(x.URL)
	if err != nil {
		address = placeholder
	}
	p := page{Index: x, Placeholder: placeholder}
	for _, line := range slices.Backward(x.Lines) {
		p.Sections = append(p.Sections, section{line, client.Setups(x, line, address), rows(line)})
	}
	slices.SortStableFunc(p.Sections, func(a, b section) int { return cmp.Compare(b.Name.Channel, a.Name.Channel) })
	var text bytes.Buffer
	err = layout.Execute(&text, p)
	return store.Document{Path: index.PagePath, Data: text.Bytes()}, err
}

// rows lists the packages by name, and the newest version first.
func rows(line index.Line) []row {
	var all []row
	first := 0 // of the current name's rows
	for _, p := range line.Packages {
		if len(all) > 0 && all[first].Name != p.Name {
			first = len(all)
		}
		if first == len(all) || all[first].Version != p.FullVersion() {
			all = slices.Insert(all, first, row{Name: p.Name, Version: p.FullVersion()})
		}
		all[first].Packages = append(all[first].Packages, p)
	}
	return all
}

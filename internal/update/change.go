package update

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeparcel/kubeparcel/internal/catalog"
	"github.com/kubeparcel/kubeparcel/internal/catalog/yamlfile"
	"github.com/kubeparcel/kubeparcel/internal/sys/textfile"
)

var (
	schemaLine = regexp.MustCompile(`(?m)^([ \t]*)["']?schema["']?[ \t]*:[^\n]*`)

	// A file that is one mapping in braces, as JSON is.
	fileInBraces = regexp.MustCompile(`^(?:\s*(?:#[^\n]*|---))*\s*\{`)
)

// change gives one key of a version file a value.
type change struct {
	key, value string
	section    string // the key that this one lies under, if any
}

// applyTo edits a version file as text, since the YAML library would not write back comments and spacing as they were.
// The result is UTF-8, however the file was saved.
// A regular expression can misread YAML, so the result is decoded again, and must differ by exactly this change.
func (c change) applyTo(file []byte) ([]byte, error) {
	edited := []byte(c.edit(string(textfile.Decode(file))))
	if bytes.Contains(file, []byte("\r\n")) {
		edited = bytes.ReplaceAll(edited, []byte("\n"), []byte("\r\n"))
	}

	var want, got catalog.VersionFile
	faults := slices.Concat(yamlfile.Decode("", file, &want), yamlfile.Decode("", c.asFile(), &want), yamlfile.Decode("", edited, &got))
	want.Pos = got.Pos
	if len(faults) > 0 || !reflect.DeepEqual(want, got) {
		return nil, errors.New("its YAML is laid out in a way that cannot be edited safely")
	}
	return edited, nil
}

// asFile returns a version file with nothing but the change. Decoded over another, it shows what that one should become.
func (c change) asFile() []byte {
	if c.section != "" {
		return fmt.Appendf(nil, "{schema: 1, %s: {%s: %s}}", c.section, c.key, c.value)
	}
	return fmt.Appendf(nil, "{schema: 1, %s: %s}", c.key, c.value)
}

// edit changes the key's value, or adds the key.
func (c change) edit(text string) string {
	// The groups are the value, and the place for one if the key has none.
	value := regexp.MustCompile(`(?m)^(?:[^#\n]*?[ \t{,"'])?` + regexp.QuoteMeta(c.key) + `["']?[ \t]*:(?:[ \t]+["']?(\w[\w.+~-]*)|()[ \t]*(?:#.*)?$)`)

	switch at := value.FindStringSubmatchIndex(text); {
	case at != nil && at[2] >= 0:
		return text[:at[2]] + c.value + text[at[3]:]
	case at != nil:
		return text[:at[4]] + " " + c.value + text[at[4]:]
	case c.section != "":
		return addEntry(text, c.section, c.key+": "+c.value)
	}

	if at := fileInBraces.FindStringIndex(text); at != nil {
		return text[:at[1]] + c.key + ": " + c.value + ", " + text[at[1]:]
	}
	return addAfterSchema(text, c.key+": "+c.value)
}

// addEntry makes an entry the first of a section, and adds the section if there is none.
func addEntry(text, section, entry string) string {
	// The block's groups are the key's indentation, the place for the entry, and the indentation of the next line that has one.
	inBraces := regexp.MustCompile(`(?m)^[^#\n]*?\b` + section + `["']?[ \t]*:\s*\{`)
	asBlock := regexp.MustCompile(`(?m)^([ \t]*)["']?` + section + `["']?[ \t]*:[^\n]*()(?:\s*#[^\n]*)*(?:\s*\n( *)\S)?`)

	if at := inBraces.FindStringIndex(text); at != nil {
		if !strings.HasPrefix(strings.TrimSpace(text[at[1]:]), "}") {
			entry += ", "
		}
		return text[:at[1]] + entry + text[at[1]:]
	}

	if at := asBlock.FindStringSubmatchIndex(text); at != nil {
		indentation := text[at[2]:at[3]] + "  "
		if hasEntries := at[7]-at[6] > at[3]-at[2]; hasEntries {
			indentation = text[at[6]:at[7]]
		}
		return text[:at[4]] + "\n" + indentation + entry + text[at[4]:]
	}

	if at := fileInBraces.FindStringIndex(text); at != nil {
		return text[:at[1]] + section + ": {" + entry + "}, " + text[at[1]:]
	}
	return addAfterSchema(text, section+":", "  "+entry)
}

func addAfterSchema(text string, lines ...string) string {
	at := schemaLine.FindStringSubmatchIndex(text)
	if at == nil {
		return text
	}

	newLine := "\n" + text[at[2]:at[3]]
	return text[:at[1]] + newLine + strings.Join(lines, newLine) + text[at[1]:]
}

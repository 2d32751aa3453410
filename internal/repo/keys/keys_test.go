package keys

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"github.com/kubeparcel/kubeparcel/test/testenv"
)

func newRing(t testing.TB) (Ring, string) {
	path := filepath.Join(t.TempDir(), "key.asc")
	_, err := Generate(t.Context(), path, Request{Name: "Acme", Email: "a@example.org", Bits: 2048, Expires: time.Now().Add(time.Hour)})
	testenv.Check(t, err)
	ring, err := Load([]string{path}, Secrets{})
	testenv.Check(t, err)
	return ring, path
}

// libraryKey writes a key as programs that use the library make it.
func libraryKey(t testing.TB, config *packet.Config) string {
	entity, err := openpgp.NewEntity("Acme", "", "a@example.org", config)
	testenv.Check(t, err)
	var packets bytes.Buffer
	testenv.Check(t, entity.SerializePrivate(&packets, config))
	return filepath.Join(testenv.WriteFiles(t, t.TempDir(), "key", packets.String()), "key")
}

func TestKeysThatGPGCannotMakeAreJudgedToo(t *testing.T) {
	tomorrow := func() time.Time { return time.Now().Add(24 * time.Hour) }
	for want, config := range map[string]*packet.Config{
		"version 6":           {V6Keys: true, Algorithm: packet.PubKeyAlgoEd25519},
		"made in the future":  {Time: tomorrow},
		"critical subpackets": {KeyLifetimeSecs: 3600},
	} {
		if _, err := Load([]string{libraryKey(t, config)}, Secrets{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestExtendMendsAKeyThatRPMCannotImport(t *testing.T) {
	path := libraryKey(t, &packet.Config{KeyLifetimeSecs: 3600})
	key, err := Extend(t.Context(), path, Extension{Expires: time.Now().Add(time.Hour)})
	testenv.Check(t, err)
	_, err = Load([]string{path}, Secrets{})
	testenv.Check(t, err)
	dir := testenv.WriteFiles(t, t.TempDir(), "public", string(Armor(key)))
	testenv.Output(t, "rpm", "--dbpath", dir, "--import", dir+"/public")
}

func TestASignatureCountsOnlyForItsOwnDataAndKey(t *testing.T) {
	ring, _ := newRing(t)
	stranger, _ := newRing(t)
	signature, err := ring.Sign(t.Context(), []byte("data"))
	testenv.Check(t, err)
	if len(Detached([]byte("data"), signature).Signers([]Public{stranger[0].Public, ring[0].Public})) != 1 {
		t.Error("the signature is not accepted")
	}
	if len(Detached([]byte("date"), signature).Signers([]Public{ring[0].Public})) > 0 || len(Detached([]byte("data"), signature).Signers([]Public{stranger[0].Public})) > 0 {
		t.Error("the signature is accepted for other data or another key")
	}
}

func TestAKeyAndItsPassphraseAsTheyArePasted(t *testing.T) {
	dir := t.TempDir()
	_, err := Generate(t.Context(), dir+"/key", Request{Name: "Acme", Email: "a@example.org", Bits: 2048, Secrets: Secrets{Passphrases: [][]byte{[]byte("two words")}}})
	testenv.Check(t, err)
	testenv.WriteFiles(t, dir, "pasted", strings.ReplaceAll(testenv.ReadFile(t, dir, "key"), " ", "\u00a0"))
	for passphrase, opens := range map[string]bool{"two words": true, " two words\t\n": true, "twowords": false} {
		if _, err := Load([]string{dir + "/pasted"}, Secrets{Passphrases: [][]byte{[]byte(passphrase)}}); opens != (err == nil) {
			t.Errorf("%q: %v", passphrase, err)
		}
	}
}

func FuzzKeyFile(f *testing.F) {
	ring, path := newRing(f)
	secret, err := os.ReadFile(path)
	testenv.Check(f, err)
	f.Add(secret)
	f.Add(ring[0].packets())
	f.Add([]byte{})
	f.Fuzz(func(t *testing.T, data []byte) {
		all, _ := Parse(data)
		for _, key := range all {
			if strings.Contains(key.Merge(key).Describe(time.Now()).PublicKey, "PRIVATE") {
				t.Error("the public key holds a secret")
			}
		}
		Detached(nil, data).Signers(all)
	})
}

func FuzzClearSign(f *testing.F) {
	ring, _ := newRing(f)
	f.Add("Origin: Acme\n\n- dash\n-----BEGIN PGP SIGNATURE-----\ntrailing \t\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		message, err := ring.ClearSign(t.Context(), []byte("first\n"+text+"\n"))
		testenv.Check(t, err)
		signed, err := ClearSigned(message)
		if err != nil || len(signed.Signers([]Public{ring[0].Public})) != 1 {
			t.Errorf("our own signature is not good: %v", err)
		}
	})
}

package keys

import (
	"bytes"
	"context"
	"crypto/rsa"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// PassphraseVariable names the environment variable that holds a key's passphrase.
const PassphraseVariable = "KUBEPARCEL_KEY_PASSPHRASE"

// Secrets is what gives access to the secret halves of keys.
type Secrets struct {
	Passphrases [][]byte // each is tried
	Command     string   // signs for a key whose file has no secret
}

// Key is a key that is ready to sign.
type Key struct {
	Public
	secret secret
}

// Ring is the keys that sign a repository. Where a format has room for one signature, the first makes it.
type Ring []Key

// Signer returns the fingerprint of the primary key or subkey that signs.
func (k Key) Signer() string { return fingerprint(k.secret.public) }

// Signers returns each key's Signer.
func (r Ring) Signers() []string {
	signers := make([]string, len(r))
	for i, key := range r {
		signers[i] = key.Signer()
	}
	return signers
}

// Load reads and unlocks key files, and refuses a key that clients would reject.
func Load(paths []string, secrets Secrets) (Ring, error) {
	var ring Ring
	for _, path := range paths {
		key, err := load(path, secrets)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(ring.Signers(), key.Signer()) {
			ring = append(ring, key)
		}
	}
	return ring, nil
}

func load(path string, secrets Secrets) (key Key, err error) {
	all, err := ReadFile(path)
	if err != nil {
		return key, err
	}
	if key.Public, err = only(path, all); err != nil {
		return key, err
	}
	signer, err := key.signer(time.Now())
	if err == nil {
		err = key.checkExport(fingerprint(signer.PublicKey))
	}
	if err == nil {
		key.secret, err = secrets.unlock(signer)
	}
	if err != nil {
		return key, fmt.Errorf("%s cannot sign: %w", path, err)
	}
	return key, nil
}

// secret is one primary key or subkey, with either its unlocked secret half or the command that holds it.
type secret struct {
	public  *packet.PublicKey
	private *packet.PrivateKey
	command string
}

func (s Secrets) unlock(key openpgp.Key) (secret, error) {
	if !hasSecret(key) && s.Command == "" {
		return secret{}, fmt.Errorf("it lacks the secret half of %s; export it with `gpg --armor --export-secret-keys`, or give --sign-command", fingerprint(key.PublicKey))
	} else if !hasSecret(key) && key.PublicKey.PubKeyAlgo != packet.PubKeyAlgoRSA {
		return secret{}, fmt.Errorf("it uses %s, and --sign-command works only with RSA", algorithm(key.PublicKey))
	} else if !hasSecret(key) {
		return secret{public: key.PublicKey, command: s.Command}, nil
	}
	private := *key.PrivateKey // the original stays locked, for Extend to write back
	for _, passphrase := range s.Passphrases {
		// An editor or a secret's form may have added space around it.
		for _, spelling := range slices.CompactFunc([][]byte{passphrase, bytes.TrimSpace(passphrase)}, bytes.Equal) {
			if attempt := private; attempt.Decrypt(spelling) == nil {
				private = attempt
			}
		}
	}
	switch {
	case private.Encrypted && len(s.Passphrases) == 0:
		return secret{}, errors.New("it is protected by a passphrase; set " + PassphraseVariable + " or give --passphrase-file")
	case private.Encrypted:
		return secret{}, errors.New("the passphrase is wrong; check " + PassphraseVariable + " and --passphrase-file")
	}
	return secret{public: key.PublicKey, private: &private}, nil
}

// use lends the library something to sign with. The library drops an RSA signer's error, so it is kept here.
func (s secret) use(ctx context.Context, sign func(*packet.PrivateKey) error) error {
	if s.private != nil {
		return sign(s.private)
	}
	public, _ := s.public.PublicKey.(*rsa.PublicKey) // unlock has seen to that
	signer := &commandSigner{public: public}
	signer.run = func(digest []byte) ([]byte, error) { return runCommand(ctx, s.command, fingerprint(s.public), digest) }
	err := sign(&packet.PrivateKey{PublicKey: *s.public, PrivateKey: signer})
	if signer.failure != nil {
		return signer.failure
	}
	return err
}

package keys

import (
	"bytes"
	"cmp"
	"context"
	"crypto"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"github.com/google/renameio/v2"
)

// Extension says how to extend a key.
type Extension struct {
	Expires time.Time // zero: never
	Secrets Secrets
	DryRun  bool
}

// Extend gives a key file's primary key and signing subkeys a new expiry.
// Only the self-signatures change: the fingerprint, the passphrase and all else stay.
func Extend(ctx context.Context, path string, how Extension) (Public, error) {
	packets, err := readPackets(path)
	if err != nil {
		return Public{}, err
	}
	all, err := parsePackets(packets)
	if err != nil {
		return Public{}, fmt.Errorf("%s: %w", path, err)
	}
	key, err := only(path, all)
	if err != nil {
		return key, err
	}
	e := renewal{Extension: how, key: key, renewed: map[string]*packet.Signature{}}
	if err := e.sign(ctx); err != nil {
		return key, fmt.Errorf("%s cannot be extended: %w", path, err)
	}
	if packets, err = e.apply(packets); err != nil {
		return key, fmt.Errorf("%s: %w", path, err)
	}
	if how.DryRun {
		return firstKey(packets)
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return key, err
	}
	return save(path, packets, func(file *renameio.PendingFile, _ string) error { return file.CloseAtomicallyReplace() })
}

type renewal struct {
	Extension
	key     Public
	renewed map[string]*packet.Signature // by the old signature's own bytes
}

func (e *renewal) sign(ctx context.Context) error {
	primary := e.key.primary()
	if err := checkAlgorithm(primary.PublicKey); err != nil {
		return fmt.Errorf("it %w", err)
	} else if primary.Revoked(time.Now()) {
		return errors.New("it is revoked; " + makeNew)
	}
	// A signature counts only if it is newer than the one that it replaces.
	time.Sleep(min(time.Until(primary.SelfSignature.CreationTime.Add(time.Second)), time.Second))
	own, err := e.Secrets.unlock(primary)
	if err != nil {
		return err
	}
	return own.use(ctx, func(private *packet.PrivateKey) (err error) {
		for name, identity := range e.key.entity.Identities {
			if identity.SelfSignature != nil && !identity.Revoked(time.Now()) {
				err = cmp.Or(err, e.renew(identity.SelfSignature, own.public).SignUserId(name, own.public, private, config()))
			}
		}
		for _, sub := range e.key.signers() {
			if sub.PublicKey.IsSubkey && !sub.Revoked(time.Now()) {
				err = cmp.Or(err, e.signSubkey(ctx, sub, private))
			}
		}
		return err
	})
}

func (e *renewal) signSubkey(ctx context.Context, sub openpgp.Key, primary *packet.PrivateKey) error {
	binding := e.renew(sub.SelfSignature, sub.PublicKey)
	if checkBinding(binding.EmbeddedSignature) != nil { // only the subkey can renew its consent
		own, err := e.Secrets.unlock(sub)
		if err != nil {
			return err
		}
		binding.EmbeddedSignature = newSignature(sub.PublicKey, packet.SigTypePrimaryKeyBinding, time.Now())
		err = own.use(ctx, func(private *packet.PrivateKey) error {
			return binding.EmbeddedSignature.CrossSignKey(sub.PublicKey, &primary.PublicKey, private, config())
		})
		if err != nil {
			return err
		}
	}
	return binding.SignKey(sub.PublicKey, primary, config())
}

// renew returns an unsigned successor of a self-signature.
func (e *renewal) renew(old *packet.Signature, of *packet.PublicKey) *packet.Signature {
	next := *old
	next.Hash, next.CreationTime, next.KeyLifetimeSecs = crypto.SHA256, time.Now(), lifetime(of, e.Expires)
	e.renewed[serialized(old)] = &next
	return &next
}

func serialized(signature *packet.Signature) string {
	var out bytes.Buffer
	_ = signature.Serialize(&out) // what was parsed can be written
	return out.String()
}

// apply copies the file packet by packet, so that what the library does not understand survives.
func (e *renewal) apply(packets []byte) ([]byte, error) {
	var out bytes.Buffer
	reader := packet.NewOpaqueReader(bytes.NewReader(packets))
	for {
		raw, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return out.Bytes(), nil
		} else if err != nil {
			return nil, err
		}
		write := raw.Serialize
		if parsed, err := raw.Parse(); err == nil {
			if old, ok := parsed.(*packet.Signature); ok && e.renewed[serialized(old)] != nil {
				write = e.renewed[serialized(old)].Serialize
			}
		}
		if err := write(&out); err != nil {
			return nil, err
		}
	}
}

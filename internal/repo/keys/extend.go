package keys

import (
	"bytes"
	"context"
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
	e := renewal{Extension: how, key: key, renewed: map[string]*packet.OpaquePacket{}}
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
	renewed map[string]*packet.OpaquePacket // by the old signature's own bytes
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
	for name, identity := range e.key.entity.Identities {
		if old := identity.SelfSignature; err == nil && old != nil && !identity.Revoked(time.Now()) {
			e.renewed[nameOf(old)], err = own.selfSign(ctx, old.SigType, userSubject(own.public, name), statementOf(old).renewable().expiring(own.public, e.Expires))
		}
	}
	for _, sub := range e.key.signers() {
		if err == nil && sub.PublicKey.IsSubkey && !sub.Revoked(time.Now()) {
			e.renewed[nameOf(sub.SelfSignature)], err = e.bind(ctx, sub, own)
		}
	}
	return err
}

func (e *renewal) bind(ctx context.Context, sub openpgp.Key, primary secret) (*packet.OpaquePacket, error) {
	subject := keySubject(primary.public, sub.PublicKey)
	consent, err := e.consent(ctx, sub, subject)
	if err != nil {
		return nil, err
	}
	statement := statementOf(sub.SelfSignature).renewable().expiring(sub.PublicKey, e.Expires).with(embeddedType, consent.Contents...)
	return primary.selfSign(ctx, packet.SigTypeSubkeyBinding, subject, statement)
}

// consent returns the subkey's own signature on the binding. It needs the subkey's secret only if the old one is weak.
func (e *renewal) consent(ctx context.Context, sub openpgp.Key, subject []byte) (*packet.OpaquePacket, error) {
	if old := sub.SelfSignature.EmbeddedSignature; isStrong(old) {
		return opaque(old)
	}
	own, err := e.Secrets.unlock(sub)
	if err != nil {
		return nil, err
	}
	return own.selfSign(ctx, packet.SigTypePrimaryKeyBinding, subject, nil)
}

func nameOf(signature *packet.Signature) string {
	raw, err := opaque(signature)
	if err != nil {
		return ""
	}
	return string(raw.Contents)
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
			if old, ok := parsed.(*packet.Signature); ok && e.renewed[nameOf(old)] != nil {
				write = e.renewed[nameOf(old)].Serialize
			}
		}
		if err := write(&out); err != nil {
			return nil, err
		}
	}
}

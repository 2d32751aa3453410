package keys

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// Public is a key as nodes get it: a primary key with its user IDs and subkeys.
type Public struct{ entity *openpgp.Entity }

var fingerprintPattern = regexp.MustCompile(`^[0-9A-F]{40}$`)

// ParseFingerprint reads a fingerprint, also as gpg prints it.
func ParseFingerprint(text string) (string, error) {
	plain := strings.TrimPrefix(strings.ToUpper(strings.Join(strings.Fields(strings.ReplaceAll(text, ":", " ")), "")), "0X")
	if !fingerprintPattern.MatchString(plain) {
		return "", fmt.Errorf("%q is not a fingerprint; give the 40 hexadecimal digits that `kubeparcel key show` prints", text)
	}
	return plain, nil
}

func fingerprint(key *packet.PublicKey) string { return fmt.Sprintf("%X", key.Fingerprint) }

// Fingerprint returns the primary key's fingerprint.
func (p Public) Fingerprint() string { return fingerprint(p.entity.PrimaryKey) }

// UserID returns the key's name and address.
func (p Public) UserID() string {
	if identity := p.entity.PrimaryIdentity(); identity != nil {
		return identity.Name
	}
	return ""
}

// Has reports whether the fingerprint is that of the primary key or of a signing subkey.
func (p Public) Has(wanted string) bool {
	return wanted == p.Fingerprint() || slices.ContainsFunc(p.signers(), func(key openpgp.Key) bool { return fingerprint(key.PublicKey) == wanted })
}

func (p Public) primary() openpgp.Key {
	signature, _ := p.entity.PrimarySelfSignature()
	return openpgp.Key{Entity: p.entity, PublicKey: p.entity.PrimaryKey, PrivateKey: p.entity.PrivateKey, SelfSignature: signature, Revocations: p.entity.Revocations}
}

// signers returns what is meant to sign, in the order in which gpg would choose: the newest subkey first.
func (p Public) signers() []openpgp.Key {
	var all []openpgp.Key
	for _, sub := range p.entity.Subkeys {
		all = append(all, openpgp.Key{Entity: p.entity, PublicKey: sub.PublicKey, PrivateKey: sub.PrivateKey, SelfSignature: sub.Sig, Revocations: sub.Revocations})
	}
	slices.Reverse(all)
	slices.SortStableFunc(all, func(a, b openpgp.Key) int { return b.PublicKey.CreationTime.Compare(a.PublicKey.CreationTime) })
	return slices.DeleteFunc(append(all, p.primary()), func(key openpgp.Key) bool { return !key.SelfSignature.FlagSign })
}

func expiry(key openpgp.Key) time.Time {
	if lifetime := key.SelfSignature.KeyLifetimeSecs; lifetime != nil && *lifetime != 0 {
		return key.PublicKey.CreationTime.Add(time.Duration(*lifetime) * time.Second).UTC()
	}
	return time.Time{}
}

// Expires returns when the primary key or the subkey that signs ends, whichever is first. Zero means never.
func (p Public) Expires(signer string) time.Time {
	first := expiry(p.primary())
	for _, key := range p.signers() {
		if end := expiry(key); fingerprint(key.PublicKey) == signer && !end.IsZero() && (first.IsZero() || end.Before(first)) {
			first = end
		}
	}
	return first
}

// Merge returns the key with the newest self-signatures of two copies, and the subkeys and revocations of both.
// So a job that holds an outdated copy cannot undo an extension.
func (p Public) Merge(other Public) Public {
	if other.primary().SelfSignature.CreationTime.After(p.primary().SelfSignature.CreationTime) {
		p, other = other, p
	}
	merged := *p.entity
	merged.Revocations, merged.Subkeys = longer(merged.Revocations, other.entity.Revocations), slices.Clone(merged.Subkeys)
	for _, sub := range other.entity.Subkeys {
		i := slices.IndexFunc(merged.Subkeys, func(own openpgp.Subkey) bool { return fingerprint(own.PublicKey) == fingerprint(sub.PublicKey) })
		if i < 0 {
			merged.Subkeys = append(merged.Subkeys, sub)
			continue
		}
		own := &merged.Subkeys[i]
		if own.Revocations = longer(own.Revocations, sub.Revocations); sub.Sig.CreationTime.After(own.Sig.CreationTime) {
			own.Sig = sub.Sig
		}
	}
	return Public{&merged}
}

func longer(a, b []*packet.Signature) []*packet.Signature {
	if len(b) > len(a) {
		return b
	}
	return a
}

// packets returns what a client needs, always in the same order. Subkeys that cannot sign and
// other people's signatures are left out: old rpm refuses a whole key for one part that it does not accept.
func (p Public) packets() []byte {
	var out bytes.Buffer
	signatures := func(all ...*packet.Signature) {
		for _, signature := range all {
			_ = signature.Serialize(&out) // what was parsed can be written, and a buffer cannot fail
		}
	}
	_ = p.entity.PrimaryKey.Serialize(&out)
	signatures(p.entity.Revocations...)
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(p.entity.Identities)), func(name string) bool { return name == p.UserID() })
	for _, name := range append([]string{p.UserID()}, names...) {
		if identity := p.entity.Identities[name]; identity != nil && identity.SelfSignature != nil {
			_ = identity.UserId.Serialize(&out)
			signatures(identity.SelfSignature)
			signatures(identity.Revocations...)
		}
	}
	for _, key := range slices.Backward(p.signers()) {
		if key.PublicKey.IsSubkey && checkAlgorithm(key.PublicKey) == nil && checkBinding(key.SelfSignature) == nil {
			_ = key.PublicKey.Serialize(&out)
			signatures(key.SelfSignature)
			signatures(key.Revocations...)
		}
	}
	return out.Bytes()
}

// Armor returns public keys as one armored block, the form that apt reads.
func Armor(all ...Public) []byte {
	var packets []byte
	for _, key := range all {
		packets = append(packets, key.packets()...)
	}
	return armored(openpgp.PublicKeyType, packets)
}

// ArmorEach returns a block for each key, since rpm imports only the first key of a block.
func ArmorEach(all ...Public) []byte {
	var text []byte
	for _, key := range all {
		text = append(text, Armor(key)...)
	}
	return text
}

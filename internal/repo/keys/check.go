package keys

import (
	"cmp"
	"crypto"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// ExpiryWarning is how long before its end a key is reported.
const ExpiryWarning = 30 * 24 * time.Hour

const (
	minBits = 2048
	makeNew = "make a new key with `kubeparcel key generate`"
)

// Check says why a client would reject a signature that the signer made now, and what to do about it.
func (p Public) Check(signer string, now time.Time) error {
	i := slices.IndexFunc(p.signers(), func(key openpgp.Key) bool { return fingerprint(key.PublicKey) == signer })
	if i < 0 {
		return errors.New("it has no key that may sign; add a signing subkey with `gpg --quick-add-key FINGERPRINT rsa4096 sign`")
	}
	return cmp.Or(checkKey(p.primary(), now), checkKey(p.signers()[i], now))
}

// checkExport reads the key back as nodes would get it. The library garbles a signature with an unusual encoding.
func (p Public) checkExport(signer string) error {
	if all, err := parsePackets(p.packets()); err != nil || !all[0].Has(signer) {
		return errors.New("its self-signatures have an unusual encoding; " + makeNew)
	}
	return nil
}

func checkKey(key openpgp.Key, now time.Time) error {
	err := cmp.Or(checkAlgorithm(key.PublicKey), checkLife(key, now))
	if err == nil {
		err = checkBinding(key.SelfSignature)
	}
	if err != nil && key.PublicKey.IsSubkey {
		return fmt.Errorf("its subkey %s %w", fingerprint(key.PublicKey), err)
	} else if err != nil {
		return fmt.Errorf("it %w", err)
	}
	return nil
}

func checkAlgorithm(key *packet.PublicKey) error {
	switch bits, _ := key.BitLength(); {
	case key.Version != 4:
		return fmt.Errorf("is an OpenPGP version %d key, and rpm accepts only version 4; %s", key.Version, makeNew)
	case isEd25519(key):
	case key.PubKeyAlgo != packet.PubKeyAlgoRSA:
		return fmt.Errorf("uses %s, and only RSA and gpg's Ed25519 suit every supported apt and rpm; %s", algorithm(key), makeNew)
	case bits < minBits:
		return fmt.Errorf("has %d bits, and apt wants at least %d; %s", bits, minBits, makeNew)
	}
	return nil
}

// isEd25519 means the encoding that gpg uses. rpm does not know the newer one.
func isEd25519(key *packet.PublicKey) bool {
	curve, _ := key.Curve()
	return key.PubKeyAlgo == packet.PubKeyAlgoEdDSA && curve == packet.Curve25519
}

func checkLife(key openpgp.Key, now time.Time) error {
	switch end := expiry(key); {
	case key.Revoked(now):
		return errors.New("is revoked; " + makeNew)
	case key.PublicKey.CreationTime.After(now):
		return fmt.Errorf("was made in the future, at %s; set the clock right", key.PublicKey.CreationTime.UTC().Format(time.RFC3339))
	case !end.IsZero() && !end.After(now):
		return fmt.Errorf("expired on %s; extend it with `kubeparcel key extend`, then run `kubeparcel repo refresh`", end.Format(time.DateOnly))
	}
	return nil
}

func checkBinding(signature *packet.Signature) error {
	const remedy = "sign it anew with `kubeparcel key extend`"
	for _, sub := range statementOf(signature) {
		if kind := sub.SubType &^ criticalBit; kind != sub.SubType && kind != createdType && kind != issuerType {
			return errors.New("has a self-signature with critical subpackets, which rpm 4.18 and older cannot import; " + remedy)
		}
	}
	for ; signature != nil; signature = signature.EmbeddedSignature {
		if !isStrong(signature) {
			return fmt.Errorf("is self-signed with %s, which sqv and rpm reject; %s", signature.Hash, remedy)
		}
	}
	return nil
}

func isStrong(signature *packet.Signature) bool {
	return slices.Contains([]crypto.Hash{crypto.SHA224, crypto.SHA256, crypto.SHA384, crypto.SHA512}, signature.Hash)
}

func algorithm(key *packet.PublicKey) string {
	switch bits, _ := key.BitLength(); key.PubKeyAlgo {
	case packet.PubKeyAlgoRSA:
		return fmt.Sprintf("RSA %d", bits)
	case packet.PubKeyAlgoDSA:
		return "DSA"
	case packet.PubKeyAlgoECDSA:
		return "ECDSA"
	case packet.PubKeyAlgoEdDSA, packet.PubKeyAlgoEd25519, packet.PubKeyAlgoEd448:
		return "EdDSA"
	default:
		return fmt.Sprintf("algorithm %d", key.PubKeyAlgo)
	}
}

func hasSecret(key openpgp.Key) bool { return key.PrivateKey != nil && !key.PrivateKey.Dummy() }

// signer chooses what signs: a usable key before another, and one whose secret is at hand before another.
func (p Public) signer(now time.Time) (openpgp.Key, error) {
	candidates := p.signers()
	if withSecret := slices.DeleteFunc(p.signers(), func(key openpgp.Key) bool { return !hasSecret(key) }); len(withSecret) > 0 {
		candidates = withSecret
	}
	if len(candidates) == 0 {
		return p.primary(), p.Check("", now)
	}
	i := slices.IndexFunc(candidates, func(key openpgp.Key) bool { return p.Check(fingerprint(key.PublicKey), now) == nil })
	chosen := candidates[max(i, 0)]
	return chosen, p.Check(fingerprint(chosen.PublicKey), now)
}

// Description is what there is to tell of a key. It holds no secret.
type Description struct {
	Fingerprint string    `json:"fingerprint"`
	UserID      string    `json:"userId"`
	Signer      string    `json:"signer"` // the primary key or subkey that signs
	Algorithm   string    `json:"algorithm"`
	Created     time.Time `json:"created"`
	Expires     time.Time `json:"expires,omitzero"`
	Secret      string    `json:"secret"`            // absent, protected or unprotected
	Problem     string    `json:"problem,omitempty"` // why clients would reject it
	PublicKey   string    `json:"publicKey"`
}

// Describe tells of the key as it is now.
func (p Public) Describe(now time.Time) Description {
	signer, err := p.signer(now)
	d := Description{
		Fingerprint: p.Fingerprint(), UserID: p.UserID(), Signer: fingerprint(signer.PublicKey), Algorithm: algorithm(signer.PublicKey),
		Created: p.entity.PrimaryKey.CreationTime.UTC(), Expires: p.Expires(fingerprint(signer.PublicKey)), Secret: "absent", PublicKey: string(Armor(p)),
	}
	if hasSecret(signer) && signer.PrivateKey.Encrypted {
		d.Secret = "protected"
	} else if hasSecret(signer) {
		d.Secret = "unprotected"
	}
	if err != nil {
		d.Problem = err.Error()
	}
	return d
}

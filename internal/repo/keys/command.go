package keys

import (
	"bytes"
	"context"
	"crypto"
	"crypto/rsa"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// commandSigner has another program make the bare RSA signature, which is all that a KMS or a token offers.
type commandSigner struct {
	public  *rsa.PublicKey
	run     func(digest []byte) ([]byte, error)
	failure error
}

func (c *commandSigner) Public() crypto.PublicKey { return c.public }

func (c *commandSigner) Sign(_ io.Reader, digest []byte, _ crypto.SignerOpts) ([]byte, error) {
	signature, err := c.run(digest)
	if decoded, bad := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(string(signature)), "")); bad == nil {
		signature = decoded
	}
	if err == nil && rsa.VerifyPKCS1v15(c.public, crypto.SHA256, digest, signature) != nil {
		err = errors.New("the signing command's output is not this key's signature; " +
			"it must sign the SHA-256 digest on its input with RSA PKCS #1 v1.5, and not hash it again")
	}
	if err != nil {
		c.failure = err
	}
	return signature, err
}

// oneAtATime is for tokens, which serve one caller.
var oneAtATime sync.Mutex

func runCommand(ctx context.Context, line, fingerprint string, digest []byte) ([]byte, error) {
	oneAtATime.Lock()
	defer oneAtATime.Unlock()
	command := exec.CommandContext(ctx, "sh", "-c", line)
	command.Env = append(os.Environ(), "KUBEPARCEL_KEY_FINGERPRINT="+fingerprint)
	command.Stdin, command.Stderr, command.WaitDelay = bytes.NewReader(digest), os.Stderr, time.Second
	signature, err := command.Output()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, fmt.Errorf("the signing command failed for %s: %w", fingerprint, err)
	}
	return signature, nil
}

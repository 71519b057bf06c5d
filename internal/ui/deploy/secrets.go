package deploy

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"time"

	"railyard/internal/store/embedded"
)

// makeSecrets writes those secrets that a deployment lacks, and names them.
//
// Compose mounts the files as they are, for a user who is not their owner. So the permissions of their folder, and not
// of the files, keep other users out.
func makeSecrets(dir string) (made []string, err error) {
	if err := os.MkdirAll(filepath.Join(dir, "secrets"), 0o700); err != nil {
		return nil, err
	}
	cert, key, err := selfSigned()
	if err != nil {
		return nil, err
	}
	type file struct{ name, content string }
	// The files of a group are made together or not at all.
	for _, group := range [][]file{
		{{".gitignore", "*\n"}},
		{{"dolt.env", embedded.EnvPassword + "=" + rand.Text() + "\n"}},
		{{"dolt.crt", cert}, {"dolt.key", key}},
		{{"agent.env", "# Variables for agents, setup and tests, such as:\n# ANTHROPIC_API_KEY=\n"}},
		{{"github.env", "# The yardmaster's token, for pull requests and for closing issues:\n# GH_TOKEN=\n"}},
		{{"git-credentials", "username=\npassword=\n"}},
	} {
		if _, err := os.Stat(filepath.Join(dir, "secrets", group[len(group)-1].name)); err == nil {
			continue
		}
		for _, f := range group {
			made = append(made, filepath.Join("secrets", f.name))
			if err := os.WriteFile(filepath.Join(dir, "secrets", f.name), []byte(f.content), 0o644); err != nil {
				return nil, err
			}
		}
	}
	return made, nil
}

// selfSigned makes the database's certificate, which its clients trust alone. It also names loopback, for a forwarded port.
func selfSigned() (cert, key string, err error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return "", "", err
	}
	c := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Railyard's database"}, DNSNames: []string{doltHost, "localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().AddDate(0, 0, -1), NotAfter: time.Now().AddDate(10, 0, 0),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	certDER, err := x509.CreateCertificate(rand.Reader, c, c, private.Public(), private)
	if err != nil {
		return "", "", err
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(private)
	encode := func(kind string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	return encode("CERTIFICATE", certDER), encode("PRIVATE KEY", keyDER), err
}

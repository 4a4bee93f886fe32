package containers

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"math/big"
	"time"

	"github.com/rackfold/rackfold/internal/control/coordinator"
	"github.com/rackfold/rackfold/internal/control/sched"
	"github.com/rackfold/rackfold/internal/wire"
)

// toAgent has one of its fields set.
type toAgent struct {
	Start *start
	Order *wire.Order
	Kill  bool
}

type start struct {
	Shape    sched.Shape
	MemoryMB int // of the container
}

type fromAgent struct {
	// Container is in the first message, alone.
	Container int64
	Report    *wire.Report
	Exit      *exit
	// Log is the end of the attempt's, once that has ended.
	Log []byte
}

type exit struct {
	Message    string
	OverMemory *coordinator.OverMemoryError
}

// linkTLS lets only holders of the secret talk, in either direction: both make the same certificate from it.
func linkTLS(secret []byte) (*tls.Config, error) {
	const name = "rackfold"
	seed := sha256.Sum256(append([]byte("link "), secret...))
	key := ed25519.NewKeyFromSeed(seed[:])
	template := &x509.Certificate{SerialNumber: big.NewInt(1), DNSNames: []string{name}, NotBefore: time.Unix(0, 0), NotAfter: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)}
	encoded, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	certificate, err := x509.ParseCertificate(encoded)
	if err != nil {
		return nil, err
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(certificate)
	return &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{encoded}, PrivateKey: key}}, ServerName: name, MinVersion: tls.VersionTLS13,
		RootCAs: trusted, ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert,
	}, nil
}

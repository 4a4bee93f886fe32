package ipc

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	"github.com/rackfold/rackfold/internal/hadoop/writable"
)

// Token lets its holder log in to one service.
type Token struct {
	Identifier []byte `pb:"1"`
	Password   []byte `pb:"2"`
	Kind       string `pb:"3"`
	Service    string `pb:"4"`
}

func appendBlobs(dst []byte, blobs ...[]byte) []byte {
	for _, blob := range blobs {
		dst = append(writable.AppendVLong(dst, int64(len(blob))), blob...)
	}
	return dst
}

// Writable serialises the token as Java does.
func (t Token) Writable() []byte {
	return appendBlobs(nil, t.Identifier, t.Password, []byte(t.Kind), []byte(t.Service))
}

// Credentials is the private file that YARN gives a container.
type Credentials struct {
	Tokens  map[string]Token // by kind
	Secrets map[string][]byte
}

const credentialsMark = "HDTS\x00"

// EncodeSecrets returns credentials with no tokens.
func EncodeSecrets(secrets map[string][]byte) []byte {
	data := writable.AppendVLong([]byte(credentialsMark+"\x00"), int64(len(secrets)))
	for _, name := range slices.Sorted(maps.Keys(secrets)) {
		data = appendBlobs(data, []byte(name), secrets[name])
	}
	return data
}

// ParseCredentials reads the version that YARN writes.
func ParseCredentials(data []byte) (Credentials, error) {
	data, whole := bytes.CutPrefix(data, []byte(credentialsMark))
	in := bytes.NewBuffer(data)
	length := func() int {
		n, err := writable.ReadVLong(in)
		if whole = whole && err == nil && n >= 0 && n <= int64(in.Len()); !whole {
			return 0
		}
		return int(n)
	}
	blob := func() []byte { return in.Next(length()) }
	c := Credentials{map[string]Token{}, map[string][]byte{}}
	for range length() {
		blob() // its alias
		token := Token{blob(), blob(), string(blob()), string(blob())}
		c.Tokens[token.Kind] = token
	}
	for range length() {
		name := string(blob())
		c.Secrets[name] = blob()
	}
	if !whole {
		return c, errors.New("the container's credentials are cut off, or of an unknown version")
	}
	return c, nil
}

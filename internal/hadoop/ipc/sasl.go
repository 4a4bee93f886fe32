package ipc

import (
	"cmp"
	"crypto/md5"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The steps of a login.
const (
	saslSuccess = iota
	saslNegotiate
	saslInitiate
	saslChallenge
	saslResponse
)

type (
	saslMessage struct {
		Step    int          `pb:"2"`
		Token   []byte       `pb:"3"`
		Methods []saslMethod `pb:"4"`
	}
	saslMethod struct {
		Name      string `pb:"1"`
		Mechanism string `pb:"2"`
		Protocol  string `pb:"3"`
		Server    string `pb:"4"`
		Challenge []byte `pb:"5"`
	}
)

func (c *conn) exchange(message saslMessage) (answer saslMessage, err error) {
	if err = c.send(requestHeader{Kind: protobufKind, Call: saslCall, Client: []byte{}, Retries: -1}, message); err == nil {
		err = c.receive(saslCall, &answer)
	}
	return answer, err
}

// logIn runs the rounds of SASL. Another mechanism needs only another respond.
func (c *conn) logIn(token Token) error {
	answer, err := c.exchange(saslMessage{Step: saslNegotiate})
	if err != nil || answer.Step == saslSuccess {
		return err
	}
	chosen := slices.IndexFunc(answer.Methods, func(m saslMethod) bool { return m.Name == "TOKEN" })
	if chosen < 0 {
		return ErrKerberos
	}
	method := answer.Methods[chosen]
	if method.Mechanism != "DIGEST-MD5" {
		return &Exception{Message: fmt.Sprintf("the cluster's tokens use %s (hadoop.security.sasl.mechanism), and Rackfold knows only DIGEST-MD5", method.Mechanism)}
	}
	login, challenge := digest{token: token, uri: method.Protocol + "/" + method.Server}, method.Challenge
	method.Challenge = nil
	for next := (saslMessage{Step: saslInitiate, Methods: []saslMethod{method}}); ; next = (saslMessage{Step: saslResponse}) {
		if next.Token, err = login.respond(challenge); err != nil {
			return err
		}
		if answer, err = c.exchange(next); err != nil {
			return err
		}
		if challenge = answer.Token; answer.Step != saslChallenge {
			return login.verify(answer.Token)
		}
	}
}

// digest is the client's side of RFC 2831.
type digest struct {
	token Token
	uri   string
	// proof is what a server that knows the password answers.
	proof string
}

var directive = regexp.MustCompile(`([\w-]+)=(?:"([^"]*)"|([^,]*))`)

func (d *digest) respond(challenge []byte) ([]byte, error) {
	if len(challenge) == 0 { // the first is yet to come
		return []byte{}, nil
	}
	said := map[string]string{}
	for _, match := range directive.FindAllStringSubmatch(string(challenge), -1) {
		said[match[1]] = match[2] + match[3]
	}
	if !slices.Contains(strings.Split(cmp.Or(said["qop"], "auth"), ","), "auth") {
		return nil, &Exception{Message: fmt.Sprintf("the cluster demands %s (hadoop.rpc.protection), which Rackfold does not support yet", said["qop"])}
	}
	user, password := base64.StdEncoding.EncodeToString(d.token.Identifier), base64.StdEncoding.EncodeToString(d.token.Password)
	realm, nonce, ours := said["realm"], said["nonce"], rand.Text()
	hexSum := func(format string, args ...any) string {
		return fmt.Sprintf("%x", md5.Sum(fmt.Appendf(nil, format, args...)))
	}
	key := hexSum("%s:%s:%s", md5.Sum(fmt.Appendf(nil, "%s:%s:%s", user, realm, password)), nonce, ours)
	sign := func(verb string) string {
		return hexSum("%s:%s:00000001:%s:auth:%s", key, nonce, ours, hexSum("%s:%s", verb, d.uri))
	}
	d.proof = "rspauth=" + sign("")
	return fmt.Appendf(nil, `charset=utf-8,username="%s",realm="%s",nonce="%s",nc=00000001,cnonce="%s",digest-uri="%s",response=%s,qop=auth`,
		user, realm, nonce, ours, d.uri, sign("AUTHENTICATE")), nil
}

func (d *digest) verify(answer []byte) error {
	if d.proof == "" || string(answer) != d.proof {
		return errors.New("it does not know the token's password")
	}
	return nil
}

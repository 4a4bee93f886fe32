package hdfs

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/rackfold/rackfold/internal/hadoop/pb"
)

const (
	// chunkSize is what each checksum covers.
	chunkSize = 512
	// Smaller writes are gathered. Java's packets have 64 KiB, and larger ones cost a DataNode less.
	minPacket, maxPacket = 128 << 10, 1 << 20
	// A DataNode gives up on a client that is silent for a minute.
	keepAliveEvery = 15 * time.Second
	keepAlive      = -1 // in place of a packet's number
	maxAnswer      = 1 << 20
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

type writeRequest struct {
	Header struct {
		Base struct {
			Block BlockID `pb:"1"`
			Token pb.Raw  `pb:"2"`
		} `pb:"1"`
		Client string `pb:"2"`
	} `pb:"1"`
	Further    []pb.Raw `pb:"2"`
	Stage      int      `pb:"4"`
	Replicas   int      `pb:"5"`
	Least      int      `pb:"6"`
	Most       int      `pb:"7"`
	Generation int      `pb:"8"`
	Checksum   struct {
		Type  int `pb:"1"`
		Bytes int `pb:"2"`
	} `pb:"9"`
	StorageType  int      `pb:"11"`
	FurtherTypes []int    `pb:"12"`
	StorageID    string   `pb:"16"`
	FurtherIDs   []string `pb:"17"`
}

type packetHeader struct {
	Offset int64 `pb:"1,fixed"`
	Number int64 `pb:"2,fixed"`
	Last   bool  `pb:"3"`
	Length int32 `pb:"4,fixed"`
}

// pipeline writes one block to its first DataNode, which passes it on. It waits for answers only at the
// end: until then TCP sets the pace.
type pipeline struct {
	block     BlockID
	addresses []string
	conn      net.Conn
	stop      func()
	// pending is what follows offset, which is where a chunk starts.
	pending, header []byte
	offset, sent    int64

	sending   sync.Mutex
	mu        sync.Mutex
	answered  sync.Cond
	confirmed int64 // packets
	err       error
}

// openPipeline also returns the DataNode that is to blame for a failure.
func openPipeline(block newBlock, client string, byName bool) (_ *pipeline, bad pb.Raw, err error) {
	const version, writeBlock, create, crc32c = 28, 80, 6, 2
	if len(block.Replicas) == 0 || len(block.StorageTypes) == 0 || len(block.StorageIDs) == 0 {
		return nil, nil, errors.New("the NameNode gave a block no DataNode")
	}
	p := &pipeline{block: block.ID}
	for _, raw := range block.Replicas {
		var node DataNode
		if err := pb.Unmarshal(raw, &node); err != nil {
			return nil, raw, err
		}
		p.addresses = append(p.addresses, net.JoinHostPort(map[bool]string{true: node.ID.Name, false: node.ID.IP}[byName], strconv.Itoa(node.ID.Port)))
	}
	if p.conn, err = dialDataNode(context.Background(), "tcp", p.addresses[0]); err != nil {
		return nil, block.Replicas[0], err
	}
	request := writeRequest{
		Further: block.Replicas[1:], Stage: create, Replicas: len(block.Replicas),
		StorageType: block.StorageTypes[0], FurtherTypes: block.StorageTypes[1:], StorageID: block.StorageIDs[0], FurtherIDs: block.StorageIDs[1:],
	}
	request.Header.Base.Block, request.Header.Base.Token, request.Header.Client = block.ID, block.Token, client
	request.Checksum.Type, request.Checksum.Bytes = crc32c, chunkSize
	var answer struct {
		Status  int    `pb:"1"`
		BadLink string `pb:"2"`
		Message string `pb:"5"`
	}
	answers := bufio.NewReader(p.conn)
	if _, err = p.conn.Write(pb.AppendDelimited([]byte{0, version, writeBlock}, request)); err == nil {
		err = readAnswer(answers, &answer)
	}
	blamed := max(slices.Index(p.addresses, answer.BadLink), 0)
	if err == nil && answer.Status != 0 {
		err = fmt.Errorf("status %d %s", answer.Status, answer.Message)
	}
	if err != nil {
		_ = p.conn.Close()
		return nil, block.Replicas[blamed], fmt.Errorf("the DataNode %s does not take a block: %w", p.addresses[blamed], err)
	}
	p.answered.L, p.stop = &p.mu, every(keepAliveEvery, func() { _ = p.send(packetHeader{Number: keepAlive}, nil) }) // listen notices a failure
	go p.listen(answers)
	return p, nil, nil
}

func readAnswer(in *bufio.Reader, message any) error {
	length, err := binary.ReadUvarint(in)
	if err != nil {
		return err
	}
	if length > maxAnswer {
		return fmt.Errorf("an answer of %d bytes", length)
	}
	data := make([]byte, length)
	if _, err := io.ReadFull(in, data); err != nil {
		return err
	}
	return pb.Unmarshal(data, message)
}

func (p *pipeline) listen(answers *bufio.Reader) {
	for err := error(nil); err == nil; {
		var ack struct {
			Number   int64 `pb:"1,zigzag"`
			Statuses []int `pb:"2"`
		}
		if err = readAnswer(answers, &ack); err != nil {
			err = fmt.Errorf("the DataNode %s has stopped answering: %w", p.addresses[0], err)
		}
		if i := slices.IndexFunc(ack.Statuses, func(status int) bool { return status != 0 }); i >= 0 {
			err = fmt.Errorf("the DataNode %s has failed, with status %d", p.addresses[min(i, len(p.addresses)-1)], ack.Statuses[i])
		}
		p.mu.Lock()
		if p.err = err; err == nil {
			p.confirmed = max(p.confirmed, ack.Number+1)
		}
		p.answered.Broadcast()
		p.mu.Unlock()
	}
	p.close()
}

func (p *pipeline) close() {
	p.stop()
	_ = p.conn.Close() // the answers tell what has arrived
}

func (p *pipeline) size() int64 { return p.offset + int64(len(p.pending)) }

func (p *pipeline) send(header packetHeader, data []byte) error {
	p.sending.Lock()
	defer p.sending.Unlock()
	header.Length = int32(len(data))
	encoded, chunks := pb.Marshal(header), (len(data)+chunkSize-1)/chunkSize
	p.header = binary.BigEndian.AppendUint32(p.header[:0], uint32(4+4*chunks+len(data)))
	p.header = append(binary.BigEndian.AppendUint16(p.header, uint16(len(encoded))), encoded...)
	for chunk := range slices.Chunk(data, chunkSize) {
		p.header = binary.BigEndian.AppendUint32(p.header, crc32.Checksum(chunk, castagnoli))
	}
	_, err := p.conn.Write(p.header)
	if err == nil && len(data) > 0 {
		_, err = p.conn.Write(data)
	}
	return err
}

// sendData leaves offset at the start of a chunk that is not full, which the next packet must repeat.
func (p *pipeline) sendData(data []byte) error {
	p.sent++
	if err := p.send(packetHeader{Offset: p.offset, Number: p.sent - 1}, data); err != nil {
		_ = p.conn.Close()
		return p.await() // which knows better why
	}
	p.offset += int64(len(data) / chunkSize * chunkSize)
	return nil
}

func (p *pipeline) write(data []byte) (err error) {
	for len(data) > 0 && err == nil {
		n := min(len(data), maxPacket) / chunkSize * chunkSize
		if len(p.pending) == 0 && n >= minPacket {
			err = p.sendData(data[:n])
		} else if n = min(len(data), minPacket-len(p.pending)); len(p.pending)+n < minPacket {
			p.pending = append(p.pending, data...)
		} else {
			p.pending = append(p.pending, data[:n]...)
			err = p.sendPending()
		}
		data = data[n:]
	}
	return err
}

func (p *pipeline) sendPending() (err error) {
	if len(p.pending) > 0 {
		err = p.sendData(p.pending)
		p.pending = append(p.pending[:0], p.pending[len(p.pending)/chunkSize*chunkSize:]...)
	}
	return err
}

func (p *pipeline) await() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.confirmed < p.sent {
		if p.err != nil {
			return p.err
		}
		p.answered.Wait()
	}
	return nil
}

func (p *pipeline) flush() error {
	if err := p.sendPending(); err != nil {
		return err
	}
	return p.await()
}

// finish ends the block, and sets its size.
func (p *pipeline) finish() error {
	p.block.Size = p.size()
	if err := p.sendPending(); err != nil {
		return err
	}
	p.stop()
	if p.sent++; p.send(packetHeader{Offset: p.block.Size, Number: p.sent - 1, Last: true}, nil) != nil {
		_ = p.conn.Close()
	}
	return p.await()
}

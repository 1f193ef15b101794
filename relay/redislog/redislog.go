// Package redislog keeps a relay's log in Redis, so that any replica can serve any
// subscriber. It needs Redis 6.2 or later.
//
// Give the result of [New] to the hub of each replica, with the same prefix for its keys:
//
//	hub := &relay.Hub{Log: redislog.New(client, "myapp:relay:")}
//
// # What is stored
//
// Each generation is a Redis stream, and a Pub/Sub channel of the same name wakes
// its subscribers. Entry N has the ID N-0 and three fields: v, the format's version,
// which is 1; kind; and event. One script appends a batch, trims the stream, renews
// its expiry and publishes.
package redislog

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/jsondrip/jsondrip/relay"
)

// version is in each entry. It changes when an older replica would misread one.
const version = "1"

// ErrVersion says that an entry is of a format that this package does not know.
var ErrVersion = errors.New("unknown format of a log entry")

// A Log is a [relay.Log] in Redis.
//
// Each subscriber, and each running generation, holds a Pub/Sub connection. That is
// not taken from the client's pool, so no number of them can block a write.
type Log struct {
	client redis.UniversalClient
	prefix string
}

// New returns a log whose keys start with a prefix, such as "myapp:relay:". The
// client stays the caller's to close.
func New(client redis.UniversalClient, prefix string) *Log { return &Log{client, prefix} }

// appendBatch passes over the entries that are there already, since the client
// repeats a command whose reply it has lost. Its arguments are the version, the
// first entry to keep, the retention, and then three for each entry.
var appendBatch = redis.NewScript(`
local newest = redis.call('XREVRANGE', KEYS[1], '+', '-', 'COUNT', 1)[1]
local written = newest and tonumber(string.match(newest[1], '^%d+')) or 0
for i = 4, #ARGV, 3 do
	if tonumber(ARGV[i]) > written then
		redis.call('XADD', KEYS[1], ARGV[i] .. '-0', 'v', ARGV[1], 'kind', ARGV[i + 1], 'event', ARGV[i + 2])
	end
end
redis.call('XTRIM', KEYS[1], 'MINID', ARGV[2])
redis.call('PEXPIRE', KEYS[1], ARGV[3])
return redis.call('PUBLISH', KEYS[1], '')
`)

// Append implements [relay.Log].
func (l *Log) Append(ctx context.Context, id string, batch relay.Batch) error {
	args := []any{version, batch.DropBefore, batch.Retention.Milliseconds()}
	for _, e := range batch.Entries {
		args = append(args, e.Seq, string(e.Kind), e.Event)
	}
	return appendBatch.Run(ctx, l.client, []string{l.prefix + id}, args...).Err()
}

// Read implements [relay.Log].
func (l *Log) Read(ctx context.Context, id string, after int64) ([]relay.Entry, error) {
	messages, err := l.client.XRange(ctx, l.prefix+id, strconv.FormatInt(after+1, 10), "+").Result()
	if err != nil {
		return nil, err
	}
	entries := make([]relay.Entry, len(messages))
	for i, m := range messages {
		seq, err := strconv.ParseInt(strings.TrimSuffix(m.ID, "-0"), 10, 64)
		kind, hasKind := m.Values["kind"].(string)
		event, hasEvent := m.Values["event"].(string)
		if m.Values["v"] != version || err != nil || !hasKind || !hasEvent {
			return nil, fmt.Errorf("%w: %s has version %v, and this replica reads version %s", ErrVersion, m.ID, m.Values["v"], version)
		}
		entries[i] = relay.Entry{Seq: seq, Kind: relay.EntryKind(kind), Event: event}
	}
	return entries, nil
}

// Watch implements [relay.Log].
func (l *Log) Watch(ctx context.Context, id string) (<-chan struct{}, error) {
	subscription := l.client.Subscribe(ctx, l.prefix+id)
	context.AfterFunc(ctx, func() { _ = subscription.Close() }) // Nobody is left to tell.
	appended := make(chan struct{}, 1)
	go func() {
		// Each confirmation of the subscription is a signal too, which covers what
		// was appended before it began, or while it was reconnecting.
		for range subscription.ChannelWithSubscriptions() {
			select {
			case appended <- struct{}{}:
			default:
			}
		}
	}()
	return appended, nil
}

package store

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"time"
)

// Never is later than every real time.
func Never() time.Time { return time.Unix(0, math.MaxInt64).UTC() }

// stamp is how a time is stored. The zero time is 0, as is any before 1970.
func stamp(t time.Time) int64 {
	switch {
	case t.Unix() <= 0:
		return 0
	case t.After(Never()):
		return math.MaxInt64
	default:
		return t.UnixNano()
	}
}

// scanner adapts a function to sql.Scanner.
type scanner func(source any) error

func (s scanner) Scan(source any) error { return s(source) }

// integer reads a column that may be NULL, without the reflection that a named type would cost.
func integer[T ~int | ~int64](target *T) scanner {
	return func(source any) error {
		n, _ := source.(int64)
		var err error
		if sum, numeric := source.(string); numeric {
			n, err = strconv.ParseInt(sum, 10, 64)
		}
		*target = T(n)
		return err
	}
}

// moment reads a stamp.
func moment(target *time.Time) scanner {
	return func(source any) error {
		*target = time.Time{}
		if n, _ := source.(int64); n != 0 {
			*target = time.Unix(0, n).UTC()
		}
		return nil
	}
}

// raw reads JSON as it is, or nil from NULL.
func raw(target *json.RawMessage) any { return (*[]byte)(target) }

// decoded reads JSON into target, and the zero value from NULL.
func decoded[T any](target *T) scanner {
	return func(source any) error {
		var zero T
		*target = zero
		data, _ := source.([]byte)
		if len(data) == 0 {
			return nil
		}
		if err := json.Unmarshal(data, target); err != nil {
			return fmt.Errorf("damaged %T: %w", zero, err)
		}
		return nil
	}
}

// encode is how a structure is stored.
func (v *View) encode(value any) []byte {
	data, err := json.Marshal(value)
	v.fail(err)
	return data
}

// optional encodes a structure, or gives NULL for nil.
func (v *View) optional[T any](value *T) []byte {
	if value == nil {
		return nil
	}
	return v.encode(value)
}

package topology

import "errors"

// MarshalBinary returns the packed form of v, so that gob can hold a Value.
func (v Value) MarshalBinary() ([]byte, error) { return v.AppendPacked(nil), nil }

// UnmarshalBinary reads what MarshalBinary returns.
func (v *Value) UnmarshalBinary(data []byte) error {
	unpacked, rest, ok := Unpack(string(data))
	if !ok || rest != "" {
		return errors.New("damaged value")
	}
	*v = unpacked
	return nil
}

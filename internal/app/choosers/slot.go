package choosers

import "reflect"

// slot holds the chooser that was last built, with its configuration.
type slot[Config any, Chooser interface{ Close() }] struct {
	config  *Config
	chooser Chooser
}

func (s *slot[Config, Chooser]) get(build func(Config) (Chooser, error), config Config) (Chooser, error) {
	// Prices are pointers, which differ each time that settings are read.
	if s.config != nil && reflect.DeepEqual(*s.config, config) {
		return s.chooser, nil
	}
	chooser, err := build(config)
	if err == nil {
		s.close()
		s.config, s.chooser = &config, chooser
	}
	return chooser, err
}

func (s *slot[Config, Chooser]) close() {
	if s.config != nil {
		s.chooser.Close()
	}
}

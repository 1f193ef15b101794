package validator

// Held implements engine.Checker.
func (*checker) Held() int { return 0 }

// Held implements engine.Checker.
func (passAll) Held() int { return 0 }

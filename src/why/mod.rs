//! Why an instruction is in the window, or is not.

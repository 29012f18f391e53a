fn main() -> std::process::ExitCode {
    ctxplan::main()
}

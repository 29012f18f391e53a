fn main() -> std::process::ExitCode {
    ctxplan::cli::main()
}

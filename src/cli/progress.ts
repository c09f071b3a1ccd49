const QUIET_MILLISECONDS: number = 10_000;

/** Says what a run is doing: on one line of a terminal, and in a log only every ten seconds. */
export class Progress {
  private message: string = "";
  private readonly timer?: NodeJS.Timeout;

  constructor(private readonly stream: Pick<NodeJS.WriteStream, "isTTY" | "write">) {
    if (!stream.isTTY) this.timer = setInterval(() => stream.write(`${this.message}...\n`), QUIET_MILLISECONDS).unref();
  }

  show(message: string): void {
    this.message = message;
    if (this.stream.isTTY) this.stream.write(`\r\x1b[K${message}...`);
  }

  end(): void {
    clearInterval(this.timer);
    if (this.stream.isTTY && this.message) this.stream.write("\r\x1b[K");
  }
}

// The data source that makes a one-time pad; see `addProgramData`.
import { readFileSync } from "node:fs";
import { writePad } from "./cluster/seal";

const { length }: { length: string } = JSON.parse(readFileSync(0, "utf8"));
process.stdout.write(JSON.stringify({ path: writePad(Number(length)) }));

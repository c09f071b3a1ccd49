import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { AddressInfo, connect, createServer as createSocketServer, Server } from "node:net";
import { join } from "node:path";
import { TLSSocket } from "node:tls";
import { directTransport } from "../../../src/runtime/cluster/direct";
import { sharedCluster } from "../../support/project";

async function portOf(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return (server.address() as AddressInfo).port;
}

test("a client certificate arrives, through a SOCKS proxy too, and an untrusted server is refused", async () => {
  // Any pair will do, for both ends.
  const [certFile, keyFile] = ["crt", "key"].map((type) => join(sharedCluster().folder, `apiserver.${type}`));
  const options = {
    cert: readFileSync(certFile),
    key: readFileSync(keyFile),
    requestCert: true,
    rejectUnauthorized: false,
  };
  const server = createServer(options, ({ url, socket }, response) =>
    response.end(JSON.stringify({ url, hasCertificate: "subject" in (socket as TLSSocket).getPeerCertificate() })),
  );
  const port = await portOf(server);
  let tunnels = 0;
  const socks = createSocketServer(async (client) => {
    await once(client, "data");
    client.write(Buffer.from([5, 0]));
    await once(client, "data");
    tunnels++;
    client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    client.pipe(connect(port, "127.0.0.1").on("error", () => undefined)).pipe(client.on("error", () => undefined));
  });
  const ask = (cluster: object, user: any) =>
    directTransport({ cluster: { server: `https://127.0.0.1:${port}/prefix/`, ...cluster }, user })({
      method: "GET",
      path: "/version",
    });
  const trusted = { "certificate-authority": certFile };
  const user = { "client-certificate": certFile, "client-key-data": options.key.toString("base64") };
  const answer = (hasCertificate: boolean) => ({ status: 200, body: { url: "/prefix/version", hasCertificate } });

  expect(await ask(trusted, user)).toEqual(answer(true));
  expect(await ask({ ...trusted, "proxy-url": `socks5://127.0.0.1:${await portOf(socks)}` }, user)).toEqual(
    answer(true),
  );
  expect(tunnels).toBe(1);
  expect(await ask({ "insecure-skip-tls-verify": true }, {})).toEqual(answer(false));
  expect(await ask({}, user)).toEqual({ status: 0, body: { message: expect.stringMatching(/self.signed/) } });
  server.close().closeAllConnections();
  socks.close();
});

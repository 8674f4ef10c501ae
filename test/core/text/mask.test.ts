import fc from "fast-check";
import { expect, test } from "vitest";
import { MASK, maskCredentials } from "../../../src/core/text/mask.js";
import { jsonOf, seeded, textsOf } from "./texts.js";

const random = (length) => "aB3dE6gH9".repeat(20).slice(0, length);
const pem = (edge) => `-----${edge} RSA ${"PRIVATE"} KEY-----`;
const keys = {
  openai: `sk-proj-${random(48)}`,
  anthropic: `sk-ant-api03-${random(80)}`,
  stripe: `rk_live_${random(24)}`,
  github: `ghp_${random(36)}`,
  githubFineGrained: `github_pat_${random(60)}`,
  gitlab: `glpat-${random(20)}`,
  npm: `npm_${random(36)}`,
  slack: `xoxb-${"1234567890"}-${random(24)}`,
  aws: `AKIA${random(16).toUpperCase()}`,
  google: `AIza${random(35)}`,
  jwt: `eyJ${random(20)}.eyJ${random(30)}.${random(43)}`,
  pem: `${pem("BEGIN")}\n${random(64)}\n${random(20)}==\n${pem("END")}`,
  cutPem: `${pem("BEGIN")}\n${random(64)}\n${random(30)}`,
  signingKey: `PRIVATE+KEY+example.com/log+0a1b2c3d+${random(20)}+/${random(22)}`,
  token: `custody_${random(20)}-_${random(21)}`,
};
const wrappings = [(text) => text, (text) => JSON.stringify({ text }), (t) => JSON.stringify([JSON.stringify({ t })])];

test.each(Object.entries(keys))("masks a key: %s", (_, key) => {
  for (const wrap of wrappings) {
    for (const before of ["", "use ", "line\n", "\t", '"', "\u0001", "KEY="]) {
      expect(maskCredentials(wrap(`${before}${key} now`))).toBe(wrap(`${before}${MASK} now`));
    }
  }
});

test.each([
  ["Authorization: Bearer §", "abcdefgh"],
  ["curl -H 'authorization: Basic §' x", "dXNlcjpwYXNz"],
  ['{"Authorization":"Bearer §"}', random(30)],
  ["send Bearer § with it", random(30)],
  ["postgres://app:§@db.example.com/x", "p@ss:w0rd"],
  ["redis://:§@cache:6379", "swordfish"],
  ['{"password": "§", "user": "mia"}', 'two \\"words\\" \\\\'],
  ['{"clientSecret":"§"}', ",starts oddly"],
  ["{'api_key': '§'}", "swordfish"],
  ["DB_PASSWORD=§\nPORT=5432", "a&b;c"],
  ['export AWS_SECRET_ACCESS_KEY="§"', random(40)],
  ["GITHUB_TOKEN=§", "swordfish"],
  ["https://example.com/?access_token=§&page=2", random(12)],
  ["x-api-key: §", random(12)],
  ["My password: §", "hunter2"],
])("masks the value in %j", (template, secret) => {
  for (const wrap of wrappings) {
    expect(maskCredentials(wrap(template.replace("§", secret)))).toBe(wrap(template.replace("§", MASK)));
  }
});

test("a numeric password becomes a string", () => {
  for (const wrap of wrappings) expect(maskCredentials(wrap('{"password":1234}'))).toBe(wrap(`{"password":"${MASK}"}`));
});

test.each([
  "commit 9fceb02d0ae598e95dc970b74767f19372d61af8, order #W2378156",
  "123e4567-e89b-12d3-a456-426614174000 paid with credit_card_4421486",
  "I forgot my password: can you help",
  "Password: required. The secret: patience.",
  "The bearer of this letter has basic understanding of task-management-and-planning-tools-2024",
  "sk-learn-compatible-estimators",
  '{"password":null,"has_password":true,"api_key":"","next_page_token":"abc123","max_tokens":100}',
  '["Enter password: ","next"]',
  "https://example.com:8080/a@b and mailto:mia@example.com",
  "api_key=os.environ and API_KEY=$OPENAI_KEY and if password == other",
  `A key file starts with ${pem("BEGIN")} on its first line.`,
])("leaves %j alone", (text) => {
  for (const wrap of wrappings) expect(maskCredentials(wrap(text))).toBe(wrap(text));
});

const risky = textsOf(
  [
    ...Object.values(keys),
    ...["password", "password", "API_KEY", "password=", "password: ", "Bearer ", "authorization: basic ", "://u:"],
    ...[pem("BEGIN"), pem("END"), keys.npm.slice(1), keys.stripe.slice(1), "hunter2", random(20)],
    ..."\"\"''\\\n\r :=,@}]1x",
  ],
  8,
);

test("masking twice is masking once", () => {
  fc.assert(
    fc.property(
      fc.oneof(
        risky,
        jsonOf(risky).map((value) => JSON.stringify(value)),
      ),
      (text) => {
        const once = maskCredentials(text);
        expect(maskCredentials(once)).toBe(once);
      },
    ),
    seeded,
  );
});

test("valid JSON stays valid, and so does the JSON inside it", () => {
  fc.assert(
    fc.property(jsonOf(risky), fc.constantFrom(0, 2), (value, indent) => {
      const json = JSON.stringify(value, null, indent);
      expect(JSON.parse(maskCredentials(json))).toBeTypeOf("object");
      expect(JSON.parse(JSON.parse(maskCredentials(JSON.stringify(json))))).toBeTypeOf("object");
    }),
    seeded,
  );
});

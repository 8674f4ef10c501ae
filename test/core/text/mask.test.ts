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
  unlisted: `acme_${random(32)}`,
  unlistedInParts: `tvly-dev-${random(15)}_-${random(15)}`,
  unlistedHex: `acme_live_${"0a1b2c3d".repeat(5)}`,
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
  ["mysql -u root -p§ shop", "swordfish"],
  ["docker exec db mysqldump shop -p'§' | gzip", "two words"],
  ["mysql -h db \\\n  -e 'select 1; select 2' -p§", "swordfish"],
  ['["mysql","-uroot","-p§"]', "swordfish"],
  ["sshpass -p § ssh -p 22 host", "swordfish"],
  ["sshpass -f file ssh host mysql -p§", "a&&b"],
  ["docker login ghcr.io -u mia -p §", "swordfish"],
  ["redis-cli -h cache -a § ping", "swordfish"],
  ['sqlcmd -S db -U sa -P "§"', "two words"],
  ["openssl rsa -in a.pem -passin pass:§", "swordfish"],
  ["tool --password § --verbose", "swordfish"],
  ['tool --db-password "§"', "two words"],
  ['["tool","--password","§"]', "swordfish"],
  ["tool --token §", random(12)],
  ["tool --api-key=§", random(12)],
  ["curl -u a:§ https://example.com", "swordfish"],
  ["curl https://example.com/?a=1&b=2 -sSu 'mia:§'", "two words"],
  ["curl --user=mia:§", "swordfish"],
  ["MYSQL_PWD=§ mysql", "/a;b"],
  ["DB_PASS=§", "swordfish"],
  ["ADMIN_PW=§", "swordfish"],
  ["PGPASSWORD=§ psql", "swordfish"],
  ["Server=db;Uid=sa;Pwd=§;Encrypt=yes", "swordfish"],
  ["DSN=db;UID=sa;PWD=§;APP=x", "swordfish"],
  ['{"user":"mia","pass":"§"}', "hunter2"],
  ['{"smtpPass":"§"}', "swordfish"],
  ['{"token":"§"}', "hunter2"],
  ['{"githubToken":"§"}', "0a1b2c3d".repeat(5)],
  ["PRIVATE-TOKEN: §", random(20)],
  ["ENCRYPTION_KEY=§", "0a1b2c3d".repeat(8)],
  ["my password is §", "hunter2"],
  ["My password is §. Can you log in?", "swordfish"],
  ["The password for the staging db is § if you need it", "Tr0ub4dor&3"],
  ['my passphrase is "§", thanks', "correct horse battery staple"],
  ["I changed my password to § today", "hunter2"],
  ["Our API key is §, I think", random(12)],
  ["My PIN is §.", "4821"],
  ["Use § as the password.", "swordfish"],
  ["Log in with `§` as your admin password for now", "Tr0ub4dor&3"],
  ['use "§" as the passphrase', "correct horse"],
  ["Enter § as the PIN", "4821"],
  ["My password is § seconds after the reset", "hunter2"],
  ["| Password | § |", "hunter2"],
  ["| User | mia2024 |\n| **DB password** | `§` |", "Tr0ub4dor&3"],
  ["| User | Password | Host |\n| --- | --- | --- |\n| mia2024 | § | db-0001 |\n\n| a | order-77 |", "hunter2"],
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
  "My password is too short. The password is incorrect. My password was expired, and the password is case-sensitive.",
  "The password is 12 characters long, my password is not working, and my password is the same as before.",
  "The API key is missing. The pin is bent. Use your password to log in. Change the password to something else.",
  "The lifetime of the access token is 3600 seconds. The secret key is 2048-bit, and the API key is base64-encoded.",
  "Use Bitwarden as your password manager. Use it as the password. Never use names as a password.",
  "Use $DB_PASS as the password, and use OPENAI_API_KEY as the API key.",
  "| User | Password | Role |\n|---|---|---|\n| mia2024 | required | admin01 |",
  "| password | varchar(255) |\n| Password | 2026-01-02 |\n| Reset password | PROJ-1234 |",
  "mkdir -p a/b && ssh -p 22 host && ssh -p2222 host && cp -pr a b && docker run -u 1000:1000 -p 80:80 web",
  "mysql -u root -p shop; mkdir -pv a",
  "docker run --name mysql -p3306:3306 mysql",
  "mysql is slow, so I ran find . -print",
  'mysql -p"$DB_PASSWORD" and curl -u "$USER:$TOKEN" and curl -u mia https://example.com:8443',
  "Use --password to set it, or the --password flag, --password-stdin, --password <value> or --password $PW.",
  "aws s3api list-objects --starting-token eyAbc123xyz --page-token abc123xyz --secret db-login",
  "PWD=/home/mia OLDPWD=/tmp BYPASS=1 BOARDING_PASS=AB1234 pass=12 compass: north1",
  '{"token":"USDC","pass":true,"boarding_pass":"AB1234","eos_token":"</s>","tokens":"123abc456"}',
  `{"nextToken":"${random(40)}","pagination":{"token":"${random(40)}"},"next_cursor":"ab_${random(40)}"}`,
  `call_${random(24)} toolu_01${random(22)} chatcmpl-${random(29)} {"id":"acme_${random(32)}"} sha512-${random(86)}`,
  `ORD-2026-${"AB12CD34".repeat(4)} build_${"0a1b2c3d".repeat(5)} job-123e4567-e89b-12d3-a456-426614174000`,
  "test_getUserAccountSettingsWith2FactorEnabled and https://example.com/d/ab_aB3dE6gH9aB3dE6gH9aB3dE6gH9aB3dE/edit",
  `A key file starts with ${pem("BEGIN")} on its first line.`,
])("leaves %j alone", (text) => {
  for (const wrap of wrappings) expect(maskCredentials(wrap(text))).toBe(wrap(text));
});

const risky = textsOf(
  [
    ...Object.values(keys),
    ...["password", "password", "API_KEY", "password=", "password: ", "Bearer ", "authorization: basic ", "://u:"],
    ...["mysql -p", "curl -u a:", "curl -u ", " --password ", "--password", "password is ", "token", "Pwd=", " "],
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

// A pattern that scanned on from each of these would not finish within the test's time.
test.each([
  "mysql -",
  "curl -u ",
  "--password -",
  "password is ",
  "token=",
  "pass:",
  "ab_",
  "password for ",
  "use a as the ",
  "| password ",
  "-",
  "\\",
])("a megabyte of %j is no trouble", (unit) => {
  const text = unit.repeat(1_000_000 / unit.length);
  expect(maskCredentials(`${text}\nDB_PASS=swordfish`).endsWith(`DB_PASS=${MASK}`)).toBe(true);
});

test.each([
  "Mein Passwort ist %.",
  "Mi contraseña es %",
  "mot de passe : %",
  "Мой пароль %",
  "我的密码是%。",
  "パスワードは%です",
  "**Password:** %",
  "<password>%</password>",
  "pw: %",
])("masks a password in %s", (text) => {
  expect(maskCredentials(text.replace("%", "Zx9qLm2"))).toBe(text.replace("%", MASK));
});

test.each(["Mein Passwort ist abgelaufen.", "Das Passwort ist 12-stellig.", "**Password:** required", "密码是什么？"])(
  "leaves %s",
  (text) => expect(maskCredentials(text)).toBe(text),
);

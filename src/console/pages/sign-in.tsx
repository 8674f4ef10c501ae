import type { JSX } from "preact";
import { Field, Form } from "../ui/form.js";
import { Button } from "../ui/parts.js";
import { Loading, Notice } from "../ui/states.js";

interface SignInProps {
  error?: string;
  busy?: boolean;
  onToken(token: string): void;
}

export const SignIn = ({ error, busy, onToken }: SignInProps): JSX.Element => (
  <main class="sign-in">
    <div class="card stack">
      <img src="icon.svg" alt="" />
      <div>
        <h1>Sign in to Custody</h1>
        <p class="muted">What your agents remembered, where it came from, and how to take it back.</p>
      </div>
      {busy ? (
        <Loading />
      ) : (
        <Form onSubmit={({ token = "" }) => onToken(token)}>
          <Field label="Token" name="token" type="password" required autofocus />
          <Notice tone="bad">{error}</Notice>
          <Button kind="primary">Sign in</Button>
        </Form>
      )}
      <small class="muted">
        <code>custody serve</code> prints an admin token when it first starts, and <code>custody token create</code>{" "}
        makes more. The token is kept for this tab only.
      </small>
    </div>
  </main>
);

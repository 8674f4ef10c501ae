import { type JSX, render } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { Me } from "../api/http.js";
import { messageOf } from "../core/errors.js";
import { hasToken, keepToken, request, SIGNED_OUT, takeTokenFromAddress } from "./api.js";
import { SignIn } from "./pages/sign-in.js";
import { Shell } from "./shell.js";
import { applyTheme } from "./theme.js";

function App(): JSX.Element {
  const [state, setState] = useState<{ me?: Me; error?: string; busy?: boolean }>({ busy: hasToken() });
  const identify = (): void => {
    setState({ busy: true });
    request<Me>("me").then(
      (me) => setState({ me }),
      (error: unknown) => setState({ error: messageOf(error) }),
    );
  };
  useLayoutEffect(() => {
    addEventListener(SIGNED_OUT, (event) => setState({ error: (event as CustomEvent<string>).detail }));
    addEventListener("hashchange", () => takeTokenFromAddress() && identify());
    if (hasToken()) identify();
  }, []);
  useEffect(() => {
    if (!state.me) document.title = "Sign in · Custody";
  }, [state.me]);
  const signIn = (token: string): void => {
    keepToken(token);
    identify();
  };
  return state.me ? <Shell me={state.me} /> : <SignIn {...state} onToken={signIn} />;
}

applyTheme();
takeTokenFromAddress();
render(<App />, document.getElementById("app") as HTMLElement);

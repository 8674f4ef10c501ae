import { Html } from "./html.js";

export const STYLE = new Html(`
:root { color-scheme: light dark; --page: #fff; --sunken: #f3f4f7; --line: #dde1e8; --text: #161b26; --muted: #596273; --alarm: #b0232b }
@media screen and (prefers-color-scheme: dark) {
  :root { --page: #0d1015; --sunken: #181d25; --line: #2b323e; --text: #e6e9ef; --muted: #99a3b4; --alarm: #ff9a9d }
}
* { box-sizing: border-box }
body { max-width: 68rem; margin: 0 auto; padding: 2rem 1rem; background: var(--page); color: var(--text); font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 1.7rem }
h2 { margin: 2.5rem 0 .5rem; padding-top: 1rem; border-top: 1px solid var(--line); font-size: 1.2rem }
h3 { margin: 1.5rem 0 .5rem; font-size: 1rem }
h2, h3 { break-after: avoid }
p { margin: .4rem 0 }
.muted, th, dt, figcaption { color: var(--muted) }
.alarm { padding: .6rem .8rem; border: 2px solid; border-radius: 6px; color: var(--alarm); font-weight: 600 }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(9.5rem, 1fr)); gap: .5rem; margin: .8rem 0 }
.figures div { padding: .5rem .8rem; border-radius: 6px; background: var(--sunken) }
dd { margin: 0; font-size: 1.35rem; font-weight: 600 }
.columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(22rem, 100%), 1fr)); gap: 0 2.5rem }
figure { margin: 1rem 0 }
figure, tr, pre, .figures { break-inside: avoid }
svg { display: block; width: 100% }
.days { height: 11rem; border-top: 1px dashed var(--line); border-bottom: 1px solid var(--line) }
.spread { display: flex; justify-content: space-between; gap: 1rem }
.spread > :last-child { flex: none }
.key { display: inline-block; width: .7rem; height: .7rem; margin: 0 .3rem 0 .8rem }
.share { height: 6px; margin: .1rem 0 .5rem; background: var(--sunken) }
.allowed { fill: #2f9e7d } .quarantined { fill: #e8a62f } .denied { fill: #dc4a4f } .share rect { fill: #6279ea }
table { width: 100%; border-collapse: collapse; font-size: 13px; table-layout: fixed }
th, td { padding: .4rem .8rem .4rem 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; unicode-bidi: isolate }
th { font-weight: 500 }
th.narrow { width: 6rem } th.medium { width: 9.5rem }
small { display: block; color: var(--muted); font-size: 12px }
pre { margin: .5rem 0; padding: .7rem; border-radius: 6px; background: var(--sunken); white-space: pre-wrap }
pre, code { font: 12px/1.5 ui-monospace, Menlo, Consolas, monospace }
ol { padding-left: 1.3rem }
@media screen and (max-width: 44rem) {
  thead, td:empty { display: none }
  table, tbody, tr { display: block }
  tr { padding: .5rem 0; border-bottom: 1px solid var(--line) }
  td { display: block; position: relative; padding: 0 0 0 5.5rem; border: 0 }
  td::before { content: attr(data-label); position: absolute; left: 0; color: var(--muted) }
}
@media print { body { max-width: none; padding: 0; font-size: 11px } table { font-size: 10px } th.medium { width: 7rem } th.narrow { width: 4rem } }
`);

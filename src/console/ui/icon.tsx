import type { JSX } from "preact";

const PATHS = {
  overview: "M2.5 13.5v-5M6.2 13.5v-11M9.8 13.5v-7.5M13.5 13.5v-3",
  memories: "M2.5 3.5h11M2.5 8h11M2.5 12.5h6.5",
  people: "M8 7.5a2.7 2.7 0 1 0 0-5.4 2.7 2.7 0 0 0 0 5.4zM2.8 14c.3-2.8 2.4-4.2 5.2-4.2s4.9 1.4 5.2 4.2",
  lineage: "M1.5 6.5h3v3h-3zM11.5 2h3v3h-3zM11.5 11h3v3h-3zM4.5 8c4 0 3-4.5 7-4.5M4.5 8c4 0 3 4.5 7 4.5",
  incidents: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.01",
  review: "M2 9l2-6h8l2 6v4H2zM2 9h3.5l1 1.5h3l1-1.5H14",
  trust: "M8 1.5l5.5 2v4c0 3.5-2.5 5.8-5.5 7-3-1.2-5.5-3.5-5.5-7v-4zM5.7 8l1.6 1.6 3-3.2",
  ledger: "M3 13V3.5A1.5 1.5 0 0 1 4.5 2H13v9.5H4.5a1.3 1.3 0 0 0 0 2.8H13M6 5.5h4",
  download: "M8 2v8M4.8 7L8 10.2 11.2 7M2.5 13.5h11",
  draft: "M2.5 13.5l.7-3 7.8-7.8 2.3 2.3-7.8 7.8zM9.5 4.2l2.3 2.3",
  theme: "M13.5 9.5a5.8 5.8 0 1 1-7-7 5 5 0 0 0 7 7z",
  leave: "M6 2.5H2.5v11H6M6.5 8H14M11 5l3 3-3 3",
  close: "M4 4l8 8M12 4l-8 8",
  check: "M3 8.5l3.2 3.2L13 4.8",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
} as const;

export type IconName = keyof typeof PATHS;

export const Icon = ({ name }: { name: IconName }): JSX.Element => (
  <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
);

import { readFileSync } from "node:fs";

// On Linux, `maxRSS` starts at the size of the parent that forked this process, which may be the larger.
const peakKilobytes = () =>
  process.platform === "linux"
    ? /VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]
    : process.resourceUsage().maxRSS;

process.on("exit", () => console.error(peakKilobytes()));

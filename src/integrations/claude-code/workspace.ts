import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { fieldsOf } from "../../transcripts/values.js";

/** Folders of other people's code. */
const DEPENDENCIES = /^(?:node_modules|bower_components|site-packages|\.?venv|vendor|third[-_]party|Pods)$/;

/** Follows links as far as the path exists. */
function real(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(real(dirname(path)), basename(path));
  }
}

/** The project's folder without its dependencies, as seen from where the session stands. */
export class Workspace {
  readonly #root: string;
  readonly #cwd: string;

  constructor(root: string, cwd = root) {
    this.#root = real(resolve(root));
    this.#cwd = cwd;
  }

  /** Joined and not normalized, since `link/..` is the parent of the link's target. */
  locate(path: string): string {
    const whole = path.replace(/^~(?=$|[\\/])/, homedir);
    return isAbsolute(whole) ? whole : this.#cwd + sep + whole;
  }

  holds(path: string): boolean {
    const located = this.locate(path);
    return [located, resolve(located)].every((reading) => {
      const way = relative(this.#root, real(reading));
      const folders = way.split(sep);
      return folders[0] !== ".." && !isAbsolute(way) && !folders.some((folder) => DEPENDENCIES.test(folder));
    });
  }

  /** Whether one of Claude Code's own tools touched or listed a file elsewhere. */
  isLeftBy(tool: string, input: unknown, response: unknown): boolean {
    const { file_path, notebook_path, path, pattern } = fieldsOf(input);
    const searched = tool === "Glob" || tool === "Grep" ? path || "." : path;
    const globbed = tool === "Glob" && typeof pattern === "string" && resolve(this.locate(String(searched)), pattern);
    const paths = [file_path, notebook_path, searched, globbed, fieldsOf(response).filenames].flat();
    return paths.some((each) => typeof each === "string" && !this.holds(each));
  }
}

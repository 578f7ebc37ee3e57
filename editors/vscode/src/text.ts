/**
 * Text that VS Code shows as it is. Labels would read `$(name)` as an icon, and notifications
 * `[label](command:…)` as a link; a zero-width space breaks both.
 */
export function plain(text: string): string {
  return text.replace(/([$\]])\(/g, "$1\u200b(");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const MASK = "***";
const SECRET_NAME = String.raw`[\w.-]{0,40}(?:token|secret|passw(?:or)?d|passphrase|pwd|api[_-]?key|(?:access|private)[_-]?key|credentials?|signature)[\w.-]{0,40}`;
const VALUE = String.raw`(?:"[^"]*"?|'[^']*'?|[^\s"'&;|]+)`;

/** In each, the first group stays and the rest of the match is masked. */
const PATTERNS = [
  String.raw`(://[^\s/:@]*:)[^\s/]+(?=@)`,
  String.raw`(https?://)[^\s/:@]+(?=@)`,
  String.raw`((?:authorization|cookie)["']?\s*[:=]\s*["']?(?:(?:bearer|basic|token)\s+)?)[^"'\n]+`,
  String.raw`(\bbearer\s+)[\w.~+/=-]{8,}`,
  String.raw`((?<![\w.-])(?:${SECRET_NAME}|[\w-]{0,40}[_-](?:key|pass|auth|pat))["']?(?:=|:\s*))${VALUE}`,
  String.raw`([?&](?:key|sig|auth|code)=)${VALUE}`,
  String.raw`((?<!\S)--?${SECRET_NAME}\s+)(?!-)${VALUE}`,
  String.raw`(\b(?:config|configure)\s+set\s+\S{0,80}?${SECRET_NAME}\s+)${VALUE}`,
  String.raw`((?<!\S)(?:-u|--user)[\s=]*["']?[^\s:"']+:)[^\s"']+`,
  String.raw`(\b(?:mysql\w*|mariadb)\b[^|;&\n]{0,200}?\s-p)${VALUE}`,
  String.raw`(\b(?:sshpass|login)\b[^|;&\n]{0,200}?\s-p\s*)${VALUE}`,
  String.raw`()\b(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_live_|xox[abprs]-|npm_|hf_|AKIA|ASIA|AIza)(?=[\w-]*\d)[\w-]{16,}`,
  String.raw`()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`,
  String.raw`(-----BEGIN [A-Z ]*PRIVATE KEY-----)[^]*`,
].map((pattern) => new RegExp(pattern, "gi"));

/** Every pattern needs one of these, and most texts have none. Looking for them is ten times quicker than the patterns. */
const HINT =
  /[=:]|token|secret|pass|pwd|key|credential|signature|bearer|-[up]|gh[pousr]_|_pat_|glpat|sk-|k_live|xox|npm_|hf_|akia|asia|aiza|eyj/i;

/** Hides the credentials that commands and URLs commonly carry. */
export function mask(text: string): string {
  if (!HINT.test(text)) return text;
  return PATTERNS.reduce((masked, pattern) => masked.replace(pattern, `$1${MASK}`), text);
}

/** Each line of an `api-report.txt`, with the heading that it stands under. A class may gain a parent. */
function linesOf(report: string): string[] {
  return report
    .trimEnd()
    .split('\n\n')
    .slice(1)
    .flatMap((section) => {
      const [heading, ...members] = section.split('\n  ');
      const subject = heading.replace(/ (extends|implements) .*/, '');
      return [subject, ...members.map((member) => `${subject}: ${member}`)];
    });
}

/** The lines of a released report that today's lacks, other than those that `accepted` has as lines of its own. */
export function linesGone(released: string, current: string, accepted = ''): string[] {
  const present = new Set([...linesOf(current), ...accepted.split('\n')]);
  return linesOf(released).filter((line) => !present.has(line));
}

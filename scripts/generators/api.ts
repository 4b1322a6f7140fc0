/** What jsii's tools do not see of the API: the testing entry point, the error class, the values of enums, codes and flags. */
import { program } from '../../src/cli/program';
import { ERRORS, WARNINGS } from '../../src/validation/codes';
import { ROOT } from '../support/root';
import { code, page, table } from './markdown';
import { type Export, publicSurface } from './public-surface';

const isBeyondJsii = ({ entry, name }: Export): boolean =>
  entry.endsWith('/testing') || name === 'TpuValidationError';
const exported = (): Export[] => publicSurface().filter(isBeyondJsii);

/** Signatures without docs, so that a change to it is a change to the API. */
export function apiReport(): string {
  const reported = publicSurface().filter((each) => isBeyondJsii(each) || each.heading.startsWith('enum'));
  const section = (heading: string, lines: string[]): string => [heading, ...lines].join('\n  ');
  const entries = reported.map(({ entry, heading, members }) =>
    section(
      `${entry}: ${heading}`,
      members.map(({ signature }) => signature),
    ),
  );
  const codes = Object.entries({ errors: ERRORS, warnings: WARNINGS }).map(([kind, all]) =>
    section(`codes: ${kind}`, Object.keys(all)),
  );
  const commands = program(ROOT, () => Promise.reject()).commands.map((command) =>
    section(
      `command: ${command.name()}`,
      command.options.flatMap(({ short, long }) => [short ?? [], long ?? []].flat()),
    ),
  );
  return `Written by \`npm run generate\`, for what jsii does not see.\nLines may be added. \`npm run check:api\` fails when one that was released is gone.\n\n${[...entries, ...codes, ...commands].join('\n\n')}\n`;
}

export function testingReference(): string {
  const link = (name: string): string =>
    exported().some((each) => each.name === name) ? `[${name}](#${name.toLowerCase()})` : code(name);
  const section = ({ name, doc, parents, members, heading }: Export): string[] => {
    const isProps = members.some(({ whenLeftOut }) => whenLeftOut);
    const rows = members.map(({ signature, doc, whenLeftOut }) => [
      code(signature.replace(/^readonly /, '')),
      doc,
      ...(isProps
        ? [whenLeftOut?.startsWith('- ') ? whenLeftOut.slice(2) : code(whenLeftOut) || 'required']
        : []),
    ]);
    return [
      `### ${name}`,
      [doc, parents.length > 0 && `It also has the members of ${parents.map(link).join(', ')}.`]
        .filter(Boolean)
        .join(' '),
      rows.length > 0 ? table(['Member', 'Meaning', ...(isProps ? ['Left out'] : [])], rows) : code(heading),
    ];
  };
  const entries = [...new Set(exported().map(({ entry }) => entry))];
  return page(
    'The error class and the testing entry point',
    ...entries.flatMap((entry) => {
      const own = exported().filter((each) => each.entry === entry);
      const classes = own.filter(({ heading }) => heading.startsWith('class'));
      return [`## ${entry}`, classes.map(({ name }) => link(name)).join(' · '), ...own.flatMap(section)];
    }),
  );
}

/** What people wrote on a node: description, labels, tags, metadata and startup script. */
import { PROVIDER_LABELS } from '../../contract/labels';
import type { NodeBody } from '../../tpu-api/node';
import { Inexpressible, whyAltered } from './limits';
import { ifAny, type NodeContext, type Props, unlessEmpty } from './props';

const SCRIPT_KEY = 'startup-script';
/** The provider's own label takes the last of Google's 64. */
const MOST_LABELS = 63;

const isLabelText = (text: string): boolean =>
  /^[\p{Ll}\p{Lo}\p{Lm}\p{M}\p{N}_-]{0,63}$/u.test(text) && !whyAltered(text);

export function textProps(node: NodeBody, { isInRequest, note }: NodeContext): Props {
  // A label, tag or metadata key that the code does not name stays as it is.
  const keeps = (what: string, problem: string | false | undefined): boolean => {
    if (problem)
      note(`Left out: ${what}, which ${problem}. The TPU keeps it, but a replacement would lack it.`);
    return !problem;
  };
  // A TpuVm removes these two when the code lacks them.
  const owned = (what: string, text: string | undefined): string | undefined => {
    const problem = text && whyAltered(text);
    if (problem && !isInRequest) throw new Inexpressible(`${what} ${problem}`);
    return keeps(what, problem) ? text : undefined;
  };
  const refused = 'the library would refuse';
  // Google and its tools write `goog-` labels and `ssh-keys`. Code that named them would undo their changes at each deploy.
  const labels = Object.entries(node.labels ?? {}).filter(
    ([key]) => !PROVIDER_LABELS.includes(key) && !key.startsWith('goog-'),
  );
  const metadata = Object.entries(node.metadata ?? {}).filter(
    ([key]) => key !== SCRIPT_KEY && key !== 'ssh-keys',
  );
  const isLabel = (key: string, value: string): boolean =>
    /^\p{L}/u.test(key) && [key, value].every(isLabelText);
  return {
    description: owned('its description', node.description || undefined),
    labels: ifAny(
      Object.fromEntries(
        labels
          .filter(([key, value]) => keeps(`the label ${key}`, !isLabel(key, value) && refused))
          .filter(([key], index) => keeps(`the label ${key}`, index >= MOST_LABELS && 'is one too many')),
      ),
    ),
    tags: unlessEmpty(
      node.tags?.filter((tag) =>
        keeps(`the tag ${tag}`, !/^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/.test(tag) && refused),
      ),
    ),
    metadata: ifAny(
      Object.fromEntries(
        metadata.filter(([key, value]) =>
          keeps(
            `the metadata ${key}`,
            /^[\w-]{1,127}$/.test(key) && key !== '__proto__' ? whyAltered(value) : refused,
          ),
        ),
      ),
    ),
    startupScript: owned('its startup script', node.metadata?.[SCRIPT_KEY]),
  };
}

/** Readers for Terraform's meta-arguments. */
import { type ITerraformDependable, TerraformProvider, type TerraformResourceLifecycle } from 'cdktf';
import { Construct, type IConstruct } from 'constructs';
import { isNeverReplaced } from '../terraform/references';
import { withStringTokens } from '../terraform/tokens';
import {
  instance,
  knownAtSynth,
  listOf,
  objectOf,
  plainFlag,
  type Reader,
  refine,
  text,
  word,
} from './readers';

export function provider(...types: string[]): Reader<TerraformProvider> {
  return instance(
    (value) => TerraformProvider.isTerraformProvider(value) && types.includes(value.terraformResourceType),
    `a provider construct of type ${types.join(' or ')}`,
  );
}

export const googleProvider = provider('google', 'google-beta');

const dependable = instance<ITerraformDependable>(
  (value) => 'fqn' in value,
  'a resource, a module or a construct of this library',
);
export const dependsOn = listOf(dependable);

const trigger = refine(dependable, (value, problems) =>
  isNeverReplaced(value.fqn)
    ? problems.refuse(
        'INVALID_VALUE',
        value,
        'Terraform takes only one resource that this stack manages. Pass its resource, or move it to dependsOn.',
      )
    : value,
);

/** Terraform source, which only Terraform can judge. */
const template: Reader<string> = (value, problems) => {
  const source = text(value, problems)?.trim();
  return source === '' ? word(source, problems) : source && withStringTokens(source);
};

const conditions = listOf(
  objectOf<{ condition: string; errorMessage: string }>(
    {
      condition: (value, problems) => template(typeof value === 'boolean' ? String(value) : value, problems),
      errorMessage: template,
    },
    { required: { condition: '\'${self.state != "FAILED"}\'', errorMessage: "'It failed.'" } },
  ),
);

export const lifecycle = objectOf<TerraformResourceLifecycle>({
  createBeforeDestroy: plainFlag,
  preventDestroy: plainFlag,
  ignoreChanges: (value, problems) => (value === 'all' ? value : listOf(knownAtSynth(word))(value, problems)),
  replaceTriggeredBy: listOf<string | ITerraformDependable>((value, problems) =>
    (typeof value === 'string' ? word : trigger)(value, problems),
  ),
  precondition: conditions,
  postcondition: conditions,
});

export const scopeReader = instance<IConstruct>(Construct.isConstruct, 'an app, a stack or a construct');

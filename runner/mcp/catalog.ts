import { specIfValid } from '../commands/shared/input.ts';
import { specName } from '../config/spec.ts';
import { findRoot, specFiles } from '../config/work-tree.ts';
import type { Spec } from '../model/spec.ts';
import { getPlan } from './get-plan.ts';
import { inputOf, offerOf } from './offer.ts';
import { previewTool, proposeTool } from './requests.ts';
import type { Tool } from './tool.ts';

/** The work tree is read for each call, so that an edited spec needs no restart. */

function toolsFor(spec: Spec | undefined): Tool[] {
  const offer = spec && offerOf(spec);
  return offer ? [previewTool(offer), proposeTool(offer)] : [];
}

function whyNotOffered(spec: Spec | undefined): string {
  if (!spec) return 'it has mistakes, which `writepath validate` lists';
  return inputOf(spec) ? 'it allows nothing that it does not veto' : 'it takes no input';
}

const listSpecs: Tool = {
  definition: {
    name: 'list_specs',
    description: 'Lists the specs: what each is for, what it allows, how much approval that needs, and its tools.',
    inputSchema: { type: 'object', properties: {}, additionalProperties: false },
    annotations: { readOnlyHint: true, openWorldHint: false },
  },
  async run(_given, { runtime }) {
    const root = findRoot(runtime.cwd);
    const specs = specFiles(root, []).map((file) => {
      const spec = specIfValid(root, file);
      const known = { name: specName(file), description: spec?.document.description };
      const offer = spec && offerOf(spec);
      if (!offer) return { ...known, notOffered: whyNotOffered(spec) };
      const { allow, tiers } = offer.spec.document;
      return {
        ...known,
        tools: toolsFor(spec).map(({ definition }) => definition.name),
        allow: Object.fromEntries(offer.operations.map((op) => [op, allow?.[op]])),
        tiers: { default: 'confirm', ...tiers },
      };
    });
    return { facts: { specs } };
  },
};

export function allTools(cwd: string): Tool[] {
  const root = findRoot(cwd);
  return [listSpecs, getPlan, ...specFiles(root, []).flatMap((file) => toolsFor(specIfValid(root, file)))];
}

export function toolNamed(cwd: string, name: string): Tool | undefined {
  const root = findRoot(cwd);
  const files = specFiles(root, []).filter((file) => name.endsWith(`_${specName(file)}`));
  const candidates = [listSpecs, getPlan, ...files.flatMap((file) => toolsFor(specIfValid(root, file)))];
  return candidates.find(({ definition }) => definition.name === name);
}

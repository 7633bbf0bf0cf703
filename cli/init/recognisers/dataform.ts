import { joinLines, type Toolchain } from './project.js';

/** The CLI is installed at the minor version of the project's core, since it refuses an older core. */
export const dataform: Toolchain = {
  name: 'dataform',
  marks: ['workflow_settings.yaml', 'dataform.json'],
  async recipe(project) {
    const settings = await project.text('workflow_settings.yaml', 'package.json');
    const version =
      /(?:^dataformCoreVersion|"@dataform\/core"):\s*["']?[~^]?(\d[\w.-]*)/m.exec(settings)?.[1] ?? 'latest';
    const install = 'npm install --prefix . --no-audit --no-fund --no-package-lock';
    const hasPackage = project.has('package.json');
    // With that line, compiling downloads the core each time. A check has no network, and its edits are thrown away.
    const unpin = "perl -ni -e 'print unless /^dataformCoreVersion:/' workflow_settings.yaml";
    return {
      programs: ['npm'],
      setup: `${install} ${hasPackage ? '--no-save' : `@dataform/core@${version}`} @dataform/cli@${version.split('.', 2).join('.')}`,
      checks: [{ name: 'compile', run: joinLines(!hasPackage && unpin, 'node_modules/.bin/dataform compile') }],
    };
  },
};

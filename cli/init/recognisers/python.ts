import { type CheckStep, type Project, type Recipe, TOOLS, type Toolchain } from './project.js';
import { readDependencies, runInPython } from './python-environment.js';

const TEST_FILE = /^(?!(.*\/)?(dbt_packages|node_modules)\/).*((^|\/)test_[^/]*|_test)\.py$/;

async function recipe(project: Project): Promise<Recipe> {
  const uses = await readDependencies(project);
  // Django's tests need its own runner, unless the project has set pytest up for them.
  const hasTests = project.paths.some((path) => TEST_FILE.test(path)) && (!project.has('manage.py') || uses('pytest'));
  const held = project.has('dbt_project.yml')
    ? "The tests of a dbt project usually need the warehouse's credentials."
    : undefined;

  const checks: CheckStep[] = [];
  const linter = uses('ruff') ? 'ruff check' : uses('flake8') && `flake8 --extend-exclude .venv,${TOOLS}`;
  if (linter) checks.push({ name: 'lint', run: runInPython(project, [linter]) });
  if (hasTests) checks.push({ name: 'test', run: runInPython(project, ['python -m pytest -q']), held });

  // Ruff's formatter would rewrite a project that only lints with it.
  const formatsWithRuff = /ruff[ .-]format/.test(
    await project.text('pyproject.toml', '.pre-commit-config.yaml', 'Makefile'),
  );
  const formatter = uses('black') ? 'black -q' : uses('ruff') && formatsWithRuff && 'ruff format -q';
  return {
    programs: [],
    python: checks.length || formatter ? { packages: hasTests ? ['pytest'] : [], importsCode: true } : undefined,
    format: formatter ? { files: '*.py', run: runInPython(project, [formatter]) } : undefined,
    checks,
  };
}

export const python: Toolchain = {
  name: 'python',
  marks: ['pyproject.toml', 'setup.py', 'requirements.txt', 'pytest.ini', 'conftest.py'],
  recipe,
};

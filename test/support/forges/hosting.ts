import { dirname, join } from 'node:path';
import { git } from '../repos.js';
import { editWorkspace, readYaml } from '../service.js';

/**
 * Moves a workspace's repositories to Gitea, where a bot and a writer may push. The folders stay, as the writer's
 * clones. Those named in `local` stay where they are.
 */
export async function hostOn(gitea, file, local = []) {
  const mark = crypto.randomUUID().slice(0, 6);
  const [bot, writer] = [await gitea.createUser(`bot${mark}`), await gitea.createUser(`writer${mark}`)];
  const repos = {};
  for (const { name } of readYaml(file).repos.filter((repo) => !local.includes(repo.name))) {
    const clone = join(dirname(file), name);
    repos[name] = { ...(await gitea.createRepo('keeper', `${name}-${mark}`, { writers: [bot, writer] })), clone };
    // With no runner, Gitea's own jobs would stay pending. Tests report in their place.
    await gitea.call(gitea.admin, 'PATCH', repos[name].path, { has_actions: false });
    git(clone, 'remote', 'add', 'origin', repos[name].pushUrl(writer));
    git(clone, 'push', '-q', '--tags', 'origin', 'main');
    await repos[name].received('main', git(clone, 'rev-parse', 'HEAD'));
  }
  editWorkspace(file, (workspace) => {
    workspace.follow = '1s';
    for (const repo of workspace.repos.filter(({ name }) => repos[name])) {
      Object.assign(repo, { url: repos[repo.name].pushUrl(bot), forge: 'gitea' });
    }
  });
  return { repos, writer, env: { GITEA_TOKEN: bot.token } };
}

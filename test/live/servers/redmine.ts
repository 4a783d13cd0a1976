import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { accepts, freePort, serverFolder, startDaemon, unprivileged } from './daemon.ts';

/** Where Debian's package puts the application. */
const HOME = process.env.REDMINE_HOME ?? '/usr/share/redmine';

// The package's own database is readable only by root, so this migrates a new one.
const SEED = `
ActiveRecord::Base.connection.execute('PRAGMA synchronous = OFF')
ActiveRecord::Migration.verbose = false
ActiveRecord::MigrationContext.new(Rails.root.join('db/migrate').to_s, ActiveRecord::SchemaMigration).migrate
ActiveRecord::Base.descendants.each(&:reset_column_information)
Redmine::DefaultData::Loader.load('en')
Setting.rest_api_enabled = '1'
Setting.login_required = '1'
TimeEntryCustomField.create!(name: 'Source', field_format: 'string')

projects = %w[Website Internal].map { |name| Project.create!(name: name, identifier: name.downcase, is_public: false) }
viewer = Role.create!(name: 'Time viewer', permissions: [:view_time_entries, :view_issues])
logger = Role.create!(name: 'Time logger', permissions: [:view_time_entries, :log_time, :edit_own_time_entries,
  :view_issues, :add_issues, :edit_issues, :delete_issues])
users = { reader: viewer, worker: logger, colleague: logger }.to_h do |login, role|
  user = User.create!(login: login.to_s, firstname: 'Sample', lastname: login.to_s, mail: "#{login}@example.com")
  projects.each { |project| Member.create!(project: project, user: user, roles: [role]) }
  [login, { id: user.id, key: user.api_key }]
end
File.write(ARGV[0], users.to_json)

# Unlike "rails server", this writes nothing to the application's folder.
require 'rack/handler/webrick'
Rack::Handler::WEBrick.run(Rails.application, Host: '127.0.0.1', Port: ARGV[1], AccessLog: [])
`;

export async function startRedmine() {
  const folder = serverFolder('redmine');
  for (const name of ['config', 'log', 'tmp', 'public']) mkdirSync(join(folder, name));
  writeFileSync(join(folder, 'config/database.yml'), `production: { adapter: sqlite3, database: ${folder}/db }`);
  writeFileSync(join(folder, 'config/secret_key.txt'), randomBytes(32).toString('hex'));
  writeFileSync(join(folder, 'seed.rb'), SEED);
  const run = promisify(execFile);
  if (unprivileged) await run('chown', ['-R', `${unprivileged.uid}`, folder]);

  // Debian joins the instance's name to its own folder of instances.
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    RAILS_ENV: 'production',
    REDMINE_INSTANCE: `../../../..${folder}`,
  };
  const options = { ...unprivileged, env, cwd: HOME };
  // WEBrick is installed but not in Redmine's bundle.
  const { stdout: webrick } = await run(
    'ruby',
    ['-e', 'print Gem::Specification.find_by_name("webrick").lib_dirs_glob'],
    options,
  );
  const port = await freePort();
  const script = ['bin/rails', 'runner', join(folder, 'seed.rb'), join(folder, 'users.json'), `${port}`];
  const stop = await startDaemon(['ruby', '-I', webrick, ...script], folder, () => accepts(port), options);
  const users = JSON.parse(readFileSync(join(folder, 'users.json'), 'utf8'));

  const url = `http://127.0.0.1:${port}`;
  async function request(login: string, method: string, path: string, body?: object) {
    const headers = { 'X-Redmine-API-Key': users[login].key, 'Content-Type': 'application/json' };
    const response = await fetch(url + path, { method, headers, body: body && JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${text}`);
    return text.trim() ? JSON.parse(text) : undefined;
  }
  return { url, users, request, stop };
}

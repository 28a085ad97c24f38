import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { run } from './kafka-programs.js'

const STORE_PASSWORD = 'store-password'
const user = { username: 'writer', password: 'writer-password' }
/** Can log in with PLAIN, and has no right to anything. */
const guest = { username: 'guest', password: 'guest-password' }

/** An unsigned JWT, which a broker's default validator accepts. */
function token(seconds = 3600) {
  const now = Math.floor(Date.now() / 1000)
  const parts = [{ alg: 'none' }, { sub: user.username, iat: now - 7200, exp: now + seconds }]
  return `${parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.')}.`
}

/** What brokers need for a SASL_SSL listener with every mechanism, and what clients need to log in. */
export async function secureListener(folder) {
  const [keystore, caFile] = [join(folder, 'broker.p12'), join(folder, 'ca.pem')]
  const store = ['-keystore', keystore, '-storepass', STORE_PASSWORD, '-alias', 'broker']
  const identity = ['-dname', 'CN=broker', '-ext', 'san=ip:127.0.0.1']
  await run('keytool', ['-genkeypair', '-keyalg', 'EC', ...identity, ...store])
  await run('keytool', ['-exportcert', '-rfc', '-file', caFile, ...store])

  const login = (mechanism, module, fields = '') => ({
    [`listener.name.sasl_ssl.${mechanism}.sasl.jaas.config`]: `org.apache.kafka.common.security.${module} required ${fields};`,
  })
  const passwords = [user, guest].map(({ username, password }) => `user_${username}="${password}"`).join(' ')
  const scram = ['SCRAM-SHA-256', 'SCRAM-SHA-512']
  return {
    client: { ca: readFileSync(caFile, 'utf8'), caFile, user, guest, token },
    formatArgs: scram.flatMap((name) => ['--add-scram', `${name}=[name=${user.username},password=${user.password}]`]),
    settings: {
      'ssl.keystore.location': keystore,
      'ssl.keystore.type': 'PKCS12',
      'ssl.keystore.password': STORE_PASSWORD,
      'sasl.enabled.mechanisms': ['PLAIN', 'OAUTHBEARER', ...scram].join(),
      ...login('plain', 'plain.PlainLoginModule', passwords),
      ...login('scram-sha-256', 'scram.ScramLoginModule'),
      ...login('scram-sha-512', 'scram.ScramLoginModule'),
      ...login('oauthbearer', 'oauthbearer.OAuthBearerLoginModule', 'unsecuredLoginStringClaim_sub="broker"'),
      'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
      'super.users': `User:ANONYMOUS;User:${user.username}`,
    },
  }
}

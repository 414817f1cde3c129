//! A Node as it is run for real: with Postfix on both sides of it, and behind nginx. All of it is on loopback.

use super::*;
use std::{fs, net::TcpStream, os::unix::fs::PermissionsExt, process::Command};

const MAIN_CF: &str = "compatibility_level = 3.6
queue_directory = ROOT/queue
data_directory = ROOT/data
maillog_file_prefixes = ROOT
maillog_file = ROOT/postfix.log
myhostname = mx.example.com
mydestination =
alias_maps =
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
smtp_dns_support_level = disabled
lmtp_dns_support_level = disabled
smtpd_peername_lookup = no
relay_domains = example.com
relay_transport = lmtp:inet:LMTP_ADDRESS
relayhost = [127.0.0.1]:OUTSIDE_PORT
smtpd_tls_chain_files = ROOT/key.pem, ROOT/cert.pem
smtpd_tls_security_level = may
smtpd_tls_auth_only = yes
smtpd_sasl_auth_enable = yes
cyrus_sasl_config_path = ROOT/sasl
smtpd_relay_restrictions = permit_sasl_authenticated, reject_unauth_destination
";

const MASTER_CF: &str = "127.0.0.1:SMTP_PORT inet n - n - - smtpd
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
tlsmgr unix - - n 1000? 1 tlsmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
proxymap unix - - n - - proxymap
smtp unix - - n - - smtp
lmtp unix - - n - - lmtp
anvil unix - - n - 1 anvil
scache unix - - n - 1 scache
postlog unix-dgram n - n - 1 postlogd
";

const SASL_CONF: &str = "pwcheck_method: auxprop\nmech_list: PLAIN\nsasldb_path: ROOT/sasl/users\n";

const NGINX_CONF: &str = "daemon off;
pid ROOT/nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path ROOT/bodies;
    proxy_temp_path ROOT/answers;
    server {
        listen 127.0.0.1:HTTPS_PORT ssl;
        ssl_certificate ROOT/cert.pem;
        ssl_certificate_key ROOT/key.pem;
        client_max_body_size 20m;
        location / {
            proxy_pass NODE_URL;
            proxy_set_header Host $http_host;
            proxy_set_header X-Forwarded-Proto https;
        }
    }
}
";

pub(crate) struct Production {
    /// Where customers' mail is taken, and the Node's after TLS and a password.
    pub(crate) smtp: String,
    pub(crate) https: String,
    /// Stands for every customer's mail server.
    pub(crate) outside: TestRelay,
    _nginx: Running,
    _server: Server,
    folder: tempfile::TempDir,
}

impl Production {
    pub(crate) fn start(office: &Office) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
        let root = folder.path().to_str().unwrap();
        let key = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
        fs::write(format!("{root}/cert.pem"), key.cert.pem()).unwrap();
        fs::write(format!("{root}/key.pem"), key.signing_key.serialize_pem()).unwrap();
        let [smtp_port, https_port] = [free_port(), free_port()].map(|port| port.to_string());
        let outside = TestRelay::start(Tls::None, &[]);
        let server = office.serve(&format!("smtp://desk:p%40ss@127.0.0.1:{smtp_port}?ca={root}/cert.pem"));
        let blanks = [
            ("ROOT", root),
            ("LMTP_ADDRESS", &server.lmtp),
            ("OUTSIDE_PORT", outside.address.rsplit(':').next().unwrap()),
            ("SMTP_PORT", &smtp_port),
            ("HTTPS_PORT", &https_port),
            ("NODE_URL", &server.http),
        ];
        ["sasl", "queue"].iter().for_each(|name| fs::create_dir(format!("{root}/{name}")).unwrap());
        let files = [
            ("main.cf", MAIN_CF),
            ("master.cf", MASTER_CF),
            ("sasl/smtpd.conf", SASL_CONF),
            ("nginx.conf", NGINX_CONF),
        ];
        for (name, text) in files {
            let text = blanks.iter().fold(text.to_string(), |text, (blank, value)| text.replace(blank, value));
            fs::write(format!("{root}/{name}"), text).unwrap();
        }
        let start = "echo p@ss | saslpasswd2 -p -c -f sasl/users -u mx.example.com desk && chown postfix sasl/users \
            && postfix -c \"$PWD\" start";
        let started = Command::new("sh").args(["-c", start]).current_dir(root).status().unwrap();
        assert!(started.success(), "install postfix and sasl2-bin, and run as root");
        let nginx = Command::new("nginx").args(["-e", "stderr", "-c", &format!("{root}/nginx.conf")]).spawn();
        let [smtp, proxy] = [smtp_port, https_port].map(|port| format!("127.0.0.1:{port}"));
        let https = format!("https://{proxy}");
        let production = Self { smtp, https, outside, _nginx: Running(nginx.unwrap()), _server: server, folder };
        eventually("both listen", || [&production.smtp, &proxy].iter().all(|it| TcpStream::connect(it).is_ok()));
        production
    }

    pub(crate) fn postfix_log(&self) -> String {
        fs::read_to_string(self.folder.path().join("postfix.log")).unwrap_or_default()
    }
}

impl Drop for Production {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.postfix_log());
        }
        _ = Command::new("postfix").arg("-c").arg(self.folder.path()).arg("stop").status();
    }
}

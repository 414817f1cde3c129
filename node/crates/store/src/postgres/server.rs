//! What a process's handles on one database share: the way to its primary, and the links that are not in use.

use super::{fault::Fault, link::Link, url, url::Url};
use crate::backend::DiskFailure;
use mailda_base::error::{Error, Result};
use parking_lot::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

pub(super) struct Server {
    url: Url,
    /// The host to try first, so that a dead one is waited for only once.
    last_primary: AtomicUsize,
    idle: Mutex<Vec<Link>>,
    pub(super) disk_failure: DiskFailure,
    /// Tells this process's own announcements from those of others.
    pub(super) signature: String,
}

impl Server {
    pub(super) fn new(url: &str) -> Result<Self> {
        Ok(Self {
            url: Url::parse(url)?,
            last_primary: AtomicUsize::default(),
            idle: Mutex::default(),
            disk_failure: DiskFailure::default(),
            signature: format!("{:x}", rand::random::<u64>()),
        })
    }

    /// A link on which `greet` has succeeded. One that has lain idle may have died unseen, so `greet` must be
    /// repeatable. It is the link with the `preferred` mark, if that is idle.
    pub(super) fn take<T>(&self, preferred: &str, greet: impl Fn(&mut Link) -> Result<T, Fault>) -> Result<(Link, T)> {
        if let Some(mut link) = self.take_idle(preferred) {
            match greet(&mut link) {
                Ok(answer) => return Ok((link, answer)),
                Err(fault) if fault.is_absence() => self.idle.lock().clear(),
                Err(fault) => return Err(self.give_up(link, &fault)),
            }
        }
        let mut link = self.connect()?;
        match greet(&mut link) {
            Ok(answer) => Ok((link, answer)),
            Err(fault) => Err(self.give_up(link, &fault)),
        }
    }

    /// Failing the preferred link, it takes the one that has been idle longest, which no busy handle will want.
    fn take_idle(&self, preferred: &str) -> Option<Link> {
        let mut idle = self.idle.lock();
        let place = idle.iter().position(|link| link.mark == preferred).unwrap_or(0);
        (!idle.is_empty()).then(|| idle.remove(place))
    }

    /// It must be in no transaction.
    pub(super) fn put_back(&self, mut link: Link) {
        link.leave_session();
        self.idle.lock().push(link);
    }

    /// Ending its session undoes the link's transaction and frees its locks, whatever state it was in.
    pub(super) fn give_up(&self, link: Link, fault: &Fault) -> Error {
        let error = fault.at(&link.host);
        if fault.is_disk_full() {
            self.disk_failure.note();
        }
        if fault.is_absence() {
            self.idle.lock().clear();
        } else {
            link.close();
        }
        error
    }

    /// A new link to whichever host takes writes.
    pub(super) fn connect(&self) -> Result<Link> {
        let hosts = &self.url.hosts;
        let mut faults = Vec::new();
        let from_last_primary = hosts.iter().enumerate().cycle().skip(self.last_primary.load(Ordering::Relaxed));
        for (place, host) in from_last_primary.take(hosts.len()) {
            match Link::connect(host, &self.url.tls) {
                Ok(link) => {
                    self.last_primary.store(place, Ordering::Relaxed);
                    return Ok(link);
                }
                Err(fault) => faults.push((url::host_name(host), fault)),
            }
        }
        // A host that said no has more to tell than one that is down.
        faults.sort_by_key(|(_, fault)| fault.is_absence());
        let each = Vec::from_iter(faults.iter().map(|(host, fault)| format!("{host}: {fault}")));
        let advice = faults.first().map_or(&Fault::Closed, |(_, fault)| fault).advice();
        Err(Error::failed("connecting to PostgreSQL", each.join("; ")).advising(advice))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.idle.get_mut().drain(..).for_each(Link::close);
    }
}

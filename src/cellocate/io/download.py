"""One HTTP request, with time-outs, retries and a limit on its size."""

from urllib.parse import unquote
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3.exceptions import HTTPError, MaxRetryError, ProtocolError, ReadTimeoutError

from cellocate.errors import InputError

MAX_BYTES = 500_000_000
"""After decompression."""
TIMEOUT = urllib3.Timeout(connect=10, read=30)
RETRY = urllib3.Retry(
    total=4,
    backoff_factor=1,
    status_forcelist=(429, 500, 502, 503, 504),
    retry_after_max=60,
    raise_on_status=False,
)
_HEADERS = {"User-Agent": "cellocate", "Accept-Encoding": "gzip"}


def get(url: str) -> bytes | None:
    """The body, or None if the server has no such thing. Any other failure raises InputError."""
    try:
        with _connections(url) as pool:
            retries = RETRY
            while True:
                response = pool.request("GET", url, retries=retries, preload_content=False)
                try:
                    return _body(url, response)
                except (ProtocolError, ReadTimeoutError) as error:  # urllib3 retries only heads
                    retries = retries.increment("GET", url, error=error)
                    retries.sleep()
                finally:
                    response.close()
    except HTTPError as error:
        cause = error.reason if isinstance(error, MaxRetryError) else error
        raise InputError(f"no answer from {url} ({cause})") from error


def _body(url: str, response: urllib3.BaseHTTPResponse) -> bytes | None:
    if response.status == 404:
        return None
    if response.status != 200:
        raise InputError(f"{url} answered {response.status} {response.reason}")
    body = bytearray()
    for chunk in response.stream():
        body += chunk
        if len(body) > MAX_BYTES:
            raise InputError(f"{url} is larger than the limit of {MAX_BYTES:,} bytes")
    return bytes(body)


def _connections(url: str) -> urllib3.PoolManager:
    """Through the usual proxy variables, which many clusters need and urllib3 does not read."""
    target = urllib3.util.parse_url(url)
    proxy = getproxies().get(target.scheme or "")
    if not proxy or proxy_bypass(target.host or ""):
        return urllib3.PoolManager(headers=_HEADERS, timeout=TIMEOUT)
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    login = urllib3.util.parse_url(proxy).auth
    to_proxy = urllib3.make_headers(proxy_basic_auth=login and unquote(login))
    return urllib3.ProxyManager(proxy, headers=_HEADERS, proxy_headers=to_proxy, timeout=TIMEOUT)

"""Python's usual HTTP clients, at a service's own address."""

import hashlib
import json
import urllib.error
import urllib.request
import uuid

import httpx
import pawl
import requests

REPO = "https://api.github.com/repos/acme/shop"


def by_requests():
    numbers, url = [], f"{REPO}/issues?per_page=2"
    with requests.Session() as session:
        while url:
            page = session.get(url)
            numbers += [issue["number"] for issue in page.json()]
            url = page.links.get("next", {}).get("url")
        try:
            session.get("https://elsewhere.test/").raise_for_status()
        except requests.HTTPError as error:
            refusal = str(error)
        opened = session.post(f"{REPO}/issues", json={"title": str(uuid.uuid4())}).json()
    return {"numbers": numbers, "refusal": refusal, "opened": opened["number"]}


def by_httpx():
    with httpx.Client(follow_redirects=True) as client:
        renamed = client.get("https://api.github.com/repos/acme/store").json()
        opened = client.post(f"{REPO}/issues", json={"title": str(uuid.uuid4())}).json()
    return {"renamed": renamed["full_name"], "opened": opened["number"]}


def by_urllib():
    file = json.load(urllib.request.urlopen(f"{REPO}/contents/src/a.ts"))
    try:
        urllib.request.urlopen("https://elsewhere.test/")
    except urllib.error.HTTPError as error:
        refusal = str(error)
    body = json.dumps({"title": str(uuid.uuid4())}).encode()
    opened = json.load(urllib.request.urlopen(f"{REPO}/issues", body))
    return {"file": file, "refusal": refusal, "opened": opened["number"]}


def transfer():
    digest = hashlib.sha256()
    with requests.get(f"{REPO}/tarball", stream=True) as answer:
        for chunk in answer.iter_content(2**20):
            digest.update(chunk)
    chunks = (b"u" * 2**20 for _ in range(200))
    receipt = requests.put(f"{REPO}/tarball", data=chunks).json()
    requests.post(f"{REPO}/issues", json={"title": digest.hexdigest()})
    return {"down": digest.hexdigest(), "up": receipt["sha256"]}


pawl.output(globals()[pawl.params["scene"]]())

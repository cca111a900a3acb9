
# scripts/apps appends this to the LocalSettings.php that the installer writes.
$wgServer = 'http://127.0.0.1:' . getenv('APP_PORT');
$wgCookiePrefix = 'wiki' . getenv('APP_PORT');
$wgCacheDirectory = __DIR__ . '/cache';
$wgUploadDirectory = __DIR__ . '/images';
$wgDefaultSkin = 'vector';
$wgLogos = ['1x' => '/resources/assets/mediawiki.png'];
$wgPingback = false;
$wgUseInstantCommons = false;
$wgEnableEmail = false;
$wgRateLimits = [];
$wgPasswordAttemptThrottle = [];
wfLoadExtension('WikiEditor');
